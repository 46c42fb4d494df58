#pragma once

#include <string>

namespace joist {

/// TMPDIR, or else /var/tmp: /tmp is often memory, and what goes here does not fit in that.
std::string TemporaryFolder();

/// The descriptor of a new file in that folder. It has no name, so nothing is left of it however
/// the process ends. Throws Error.
int OpenNamelessFile();

}  // namespace joist
