#pragma once

#include <memory>

#include "formats/text/text_format.h"

namespace joist::formats {

/// One JSON object on each line, with values spelled as BigQuery's load jobs take them.
class JsonFormat final : public TextFormat {
 public:
  std::unique_ptr<Dialect> Settle(const FileHead& head, const Schema* expected) const override;
};

}  // namespace joist::formats
