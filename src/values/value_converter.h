#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "joist/values/column.h"
#include "joist/values/row_demand.h"
#include "values/row_failures.h"
#include "values/text.h"

namespace joist {

/// Columns paired with fields by name.
struct ColumnMatch {
  ColumnMatch(std::span<const ColumnView> columns, std::span<const Field> fields,
              OtherColumns others);

  /// The fault of a row that has a value in a refused column.
  MaybeFault CheckRefused(std::int64_t row) const;

  std::vector<const ColumnView*> sources;  ///< one for each field; null where there is none
  std::vector<const ColumnView*> refused;
};

/// Copies the values of one column into a column of another type. It borrows both.
class ValueConverter {
 public:
  /// A null `source` stands for a column of NULLs.
  ValueConverter(const ColumnView* source, ColumnBuilder& target, OtherColumns others);

  /// After a fault the target may hold part of the value.
  MaybeFault Append(std::int64_t row);

 private:
  enum class Method {
    kCopy,
    kCopyText,     // between STRING and BYTES of other lengths, and from BYTES to STRING
    kThroughText,  // format, then parse
    kIntegerToFloat,
    kFloatToInteger,
    kToJson,
    kFromJson,
    kList,
    kMembers,
    kRefuse,
  };

  Method ChooseMethod() const;
  MaybeFault AppendNull();
  MaybeFault CopyText(std::int64_t row);
  MaybeFault AppendAsFloat(std::int64_t row);
  MaybeFault AppendAsInteger(std::int64_t row);
  MaybeFault AppendThroughText(std::int64_t row);
  MaybeFault AppendFromJson(std::int64_t row);
  MaybeFault AppendList(std::int64_t row);
  MaybeFault AppendMembers(std::int64_t row);
  MaybeFault Parse(std::string_view text);

  const ColumnView* source_;
  ColumnBuilder* target_;
  Method method_ = Method::kRefuse;
  TextParser parser_ = nullptr;
  std::optional<ColumnMatch> match_;
  std::vector<ValueConverter> children_;
  std::string text_;
};

/// Whether every value of the type of `from` is one of `to`, held in the same way. The modes of
/// the two fields themselves are not compared; those of their members are.
bool TypeFits(const Field& from, const Field& to);

}  // namespace joist
