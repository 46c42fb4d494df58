#include "formats/text/shape.h"

#include <fmt/format.h>

#include <algorithm>

#include "formats/text/column_names.h"
#include "joist/values/error.h"
#include "joist/values/limits.h"
#include "values/log.h"
#include "values/relax.h"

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
  has_yes |= other.has_yes;
  has_no |= other.has_no;
  is_element |= other.is_element;
  if (doubt.empty()) doubt = other.doubt;
  if (has_array && has_single_value) types = 0;
}

Type Evidence::ScalarType() const {
  const bool is_in_doubt =
      (has_quoted_empty && has_unquoted_empty) || has_yes != has_no || !doubt.empty();
  return is_in_doubt && types != 0 ? Type::kString : BestScalarType(types);
}

std::size_t CountFields(std::span<const Field> fields) {
  std::size_t count = fields.size();
  for (const Field& field : fields) count += CountFields(field.fields);
  return count;
}

void AddMissingFields(std::span<const Field> seen, std::vector<Field>& known) {
  for (const Field& field : seen) {
    const std::optional<std::size_t> index = FindField(known, field.name);
    if (!index) {
      known.push_back(field);
    } else if (field.type == Type::kStruct && known[*index].type == Type::kStruct) {
      AddMissingFields(field.fields, known[*index].fields);
    }
  }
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
    Relax(field);
    if (field.type == Type::kStruct && !members_.empty()) field.fields = ToFields(hint->fields);
    return field;
  }
  Field field{.name = ToColumnName(name_), .type = seen.ScalarType()};
  if (!seen.doubt.empty() && BestScalarType(seen.types) != Type::kString) {
    Warn(seen.doubt + ". Until then the column is a STRING");
  }
  const auto keeps_name = [](const Shape& member) {
    return ToColumnName(member.name_) == member.name_;
  };
  if (seen.is_element && members_.size() == 1 && members_[0].name_ == kTextMember) {
    field.type = members_[0].seen.ScalarType();
  } else if (!members_.empty() && std::ranges::all_of(members_, keeps_name)) {
    field.type = Type::kStruct;
    field.fields = ToFields({});
  }
  if (seen.has_array && field.type != Type::kJson) field.mode = Mode::kRepeated;
  return field;
}

Schema Shape::ToStreamSchema(const Schema* hints, const Schema& earlier) const {
  return {ToStreamFields(hints != nullptr ? std::span(hints->fields) : std::span<const Field>(),
                         earlier.fields)};
}

std::vector<Field> Shape::ToStreamFields(std::span<const Field> hints,
                                         std::span<const Field> earlier) const {
  const FieldFinder in_hints(hints);
  const FieldFinder in_earlier(earlier);
  std::vector<Field> fields;
  for (const Shape& member : members_) {
    const std::optional<std::size_t> hint = in_hints.Find(member.name_);
    const std::optional<std::size_t> guess = in_earlier.Find(member.name_);
    if (auto field = member.ToStreamField(hint ? &hints[*hint] : nullptr,
                                          guess ? &earlier[*guess] : nullptr)) {
      fields.push_back(std::move(*field));
    }
  }
  return fields;
}

std::optional<Field> Shape::ToStreamField(const Field* hint, const Field* earlier) const {
  if (earlier != nullptr && hint == nullptr && !Allows(*earlier)) earlier = nullptr;
  const Field* known = hint != nullptr ? hint : earlier;
  if (known == nullptr && seen.types == kAnyType) return std::nullopt;
  Field field = ToField(known);
  if (known == nullptr && (seen.types & Only(Type::kString)) != 0) field.type = Type::kString;
  if (field.type != Type::kStruct) return field;
  const auto members_of = [](const Field* it) {
    return it != nullptr ? std::span(it->fields) : std::span<const Field>();
  };
  field.fields = ToStreamFields(members_of(hint), members_of(earlier));
  if (field.fields.empty() && known == nullptr) return std::nullopt;
  if (field.fields.empty()) field.fields = known->fields;
  return field;
}

bool Shape::Allows(const Field& field) const {
  const bool is_list = field.mode == Mode::kRepeated;
  if (field.type == Type::kJson && !is_list) return true;
  if (is_list ? seen.has_single_value : seen.has_array) return false;
  // A STRING keeps numbers and booleans as they are written.
  const bool are_scalars = seen.types != 0 && seen.types != Only(Type::kStruct);
  return field.type == Type::kString ? are_scalars : (seen.types & Only(field.type)) != 0;
}

}  // namespace joist::formats
