#include "values/temporary_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <system_error>

#include "joist/values/error.h"

namespace joist {

std::string TemporaryFolder() {
  const char* const variable = std::getenv("TMPDIR");
  return variable != nullptr && *variable != '\0' ? variable : "/var/tmp";
}

int OpenNamelessFile() {
  const std::string folder = TemporaryFolder();
  std::string path = folder + "/joist-XXXXXX";
  const int descriptor = mkostemp(path.data(), O_CLOEXEC);
  if (descriptor < 0) {
    throw Error("cannot create a temporary file in " + folder + ": " +
                std::generic_category().message(errno) + "; TMPDIR names another folder");
  }
  unlink(path.c_str());
  return descriptor;
}

}  // namespace joist
