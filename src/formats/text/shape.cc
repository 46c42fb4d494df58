#include "formats/text/shape.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/text/column_names.h"
#include "joist/values/error.h"
#include "joist/values/limits.h"

namespace joist::formats {
namespace {

// An object with more keys than this is a map, and stays JSON.
constexpr std::size_t kMostStructMembers = 1000;

}  // namespace

void Evidence::Merge(const Evidence& other) {
  types &= other.types;
  has_array |= other.has_array;
  has_single_value |= other.has_single_value;
  has_quoted_empty |= other.has_quoted_empty;
  has_unquoted_empty |= other.has_unquoted_empty;
  has_doubtful_point |= other.has_doubtful_point;
  has_decimal_point |= other.has_decimal_point;
  if (has_array && has_single_value) types = 0;
}

Type Evidence::ScalarType() const {
  const bool is_in_doubt =
      (has_quoted_empty && has_unquoted_empty) || (has_doubtful_point && !has_decimal_point);
  return is_in_doubt && types != 0 ? Type::kString : BestScalarType(types);
}

std::size_t CountFields(std::span<const Field> fields) {
  std::size_t count = fields.size();
  for (const Field& field : fields) count += CountFields(field.fields);
  return count;
}

std::size_t Shape::AddMember(std::string_view name) {
  const auto [entry, is_new] =
      positions_.try_emplace(FoldName(ToColumnName(name)), members_.size());
  if (is_new) members_.emplace_back().name_ = name;
  return entry->second;
}

void Shape::Merge(const Shape& later) { Absorb(later, kMaxColumns); }

std::size_t Shape::Absorb(const Shape& later, std::size_t most_members) {
  seen.Merge(later.seen);
  for (const Shape& other : later.members_) {
    const std::size_t before = members_.size();
    Shape& mine = members_[AddMember(other.name_)];
    nested_count_ += members_.size() - before - mine.nested_count_;
    nested_count_ += mine.Absorb(other, kMostStructMembers);
  }
  if (nested_count_ > most_members) seen.types = 0;
  if (seen.types == 0) {
    members_.clear();
    positions_.clear();
    nested_count_ = 0;
  }
  return nested_count_;
}

Schema Shape::ToSchema(const Schema* hints, const std::string& file) const {
  if (seen.types == 0) {
    throw Error(fmt::format("{}: the rows have more than {} columns, which is the limit", file,
                            kMaxColumns));
  }
  return {ToFields(hints != nullptr ? std::span(hints->fields) : std::span<const Field>())};
}

std::vector<Field> Shape::ToFields(std::span<const Field> hints) const {
  const FieldFinder finder(hints);
  std::vector<Field> fields;
  for (const Shape& member : members_) {
    const std::optional<std::size_t> hint = finder.Find(member.name_);
    fields.push_back(member.ToField(hint ? &hints[*hint] : nullptr));
  }
  return fields;
}

Field Shape::ToField(const Field* hint) const {
  if (hint != nullptr) {
    Field field = *hint;
    // A later step may fill in or drop the rows without a value.
    if (field.mode == Mode::kRequired) field.mode = Mode::kNullable;
    if (field.type == Type::kStruct && !members_.empty()) field.fields = ToFields(hint->fields);
    return field;
  }
  Field field{.name = ToColumnName(name_), .type = seen.ScalarType()};
  const auto keeps_name = [](const Shape& member) {
    return ToColumnName(member.name_) == member.name_;
  };
  if (!members_.empty() && std::ranges::all_of(members_, keeps_name)) {
    field.type = Type::kStruct;
    field.fields = ToFields({});
  }
  if (seen.has_array && field.type != Type::kJson) field.mode = Mode::kRepeated;
  return field;
}

}  // namespace joist::formats
