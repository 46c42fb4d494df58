#include "formats/text/text_format.h"

#include "joist/values/error.h"

namespace joist::formats {

std::size_t MeasureByteOrderMark(const FileHead& head) {
  const std::string_view text = head.text;
  const bool is_wide = text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF") ||
                       text.substr(0, 2).find('\0') != std::string_view::npos;
  if (is_wide) {
    throw Error(head.file + ": the file is UTF-16, UTF-32 or not text; save it as UTF-8");
  }
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  return text.starts_with(kMark) ? kMark.size() : 0;
}

}  // namespace joist::formats
