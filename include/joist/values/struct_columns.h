#pragma once

#include <boost/pfr/core_name.hpp>
#include <cstdint>
#include <limits>
#include <span>
#include <string>

#include "joist/values/column.h"
#include "joist/values/scalars.h"
#include "joist/values/traits.h"

// Plain structs as rows: a member is a REQUIRED column, a std::optional a NULLABLE one, a
// std::vector a REPEATED one, and a struct a STRUCT.
namespace joist {

/// The names of a struct's columns. Specialize it for names that are not C++ identifiers:
///
///     template <>
///     inline constexpr auto joist::kColumnNames<Order> = std::array{"order id", "qty"};
template <class T>
inline constexpr auto kColumnNames = boost::pfr::names_as_array<T>();

namespace internal {

template <class T>
concept RowStruct = PlainStruct<T> && !Scalar<T> && !kIsA<T, Range>;

template <class T>
concept Wrapper = kIsA<T, std::optional> || kIsA<T, std::vector>;

template <class T>
consteval bool IsColumn() {
  if constexpr (Wrapper<T>) {
    return !Wrapper<typename T::value_type> && IsColumn<typename T::value_type>();
  } else if constexpr (RowStruct<T>) {
    return WithIndices<kMemberCount<T>>(
        []<std::size_t... kIndex>() { return (IsColumn<MemberType<T, kIndex>>() && ...); });
  } else {
    return std::is_arithmetic_v<T> || std::is_same_v<T, std::string> || Scalar<T> ||
           std::is_same_v<T, Range<Date>> || std::is_same_v<T, Range<DateTime>> ||
           std::is_same_v<T, Range<Timestamp>>;
  }
}

[[noreturn]] void ThrowNull(const Field& field);
[[noreturn]] void ThrowDoesNotFit(const Field& field, const std::string& value);

template <class T>
Field FieldOf(std::string_view name);

template <class T>
std::vector<Field> FieldsOf() {
  static_assert(std::size(kColumnNames<T>) == kMemberCount<T>,
                "joist::kColumnNames must give one name for each member");
  return WithIndices<kMemberCount<T>>([]<std::size_t... kIndex>() {
    return std::vector<Field>{FieldOf<MemberType<T, kIndex>>(kColumnNames<T>[kIndex])...};
  });
}

template <class T>
Field FieldOf(std::string_view name) {
  Field field{.name = std::string(name), .mode = Mode::kRequired};
  if constexpr (Wrapper<T>) {
    field = FieldOf<typename T::value_type>(name);
    field.mode = kIsA<T, std::optional> ? Mode::kNullable : Mode::kRepeated;
  } else if constexpr (kIsA<T, Range>) {
    field = RangeField(field.name, decltype(T::start)::value_type::kType, Mode::kRequired);
  } else if constexpr (RowStruct<T>) {
    field.type = Type::kStruct;
    field.fields = FieldsOf<T>();
  } else if constexpr (Scalar<T>) {
    field.type = T::kType;
  } else if constexpr (std::is_same_v<T, bool>) {
    field.type = Type::kBool;
  } else if constexpr (std::is_arithmetic_v<T>) {
    field.type = std::is_integral_v<T> ? Type::kInt64 : Type::kFloat64;
  }
  return field;
}

template <class T>
void WriteValue(const T& value, ColumnBuilder& column);

template <class T>
void WriteMembers(const T& value, std::span<ColumnBuilder> columns) {
  boost::pfr::for_each_field(
      value, [&](const auto& member, std::size_t index) { WriteValue(member, columns[index]); });
}

template <class T>
void WriteValue(const T& value, ColumnBuilder& column) {
  if constexpr (kIsA<T, std::optional>) {
    value ? WriteValue(*value, column) : column.AppendNull();
  } else if constexpr (kIsA<T, std::vector>) {
    for (const typename T::value_type& item : value) WriteValue(item, column.element());
    column.CloseList();
  } else if constexpr (std::is_same_v<T, bool>) {
    column.AppendBool(value);
  } else if constexpr (std::is_integral_v<T>) {
    if (std::is_unsigned_v<T> && static_cast<std::int64_t>(value) < 0) {
      ThrowDoesNotFit(column.field(), std::to_string(value));
    }
    column.AppendFixed(static_cast<std::int64_t>(value));
  } else if constexpr (std::is_floating_point_v<T>) {
    column.AppendFixed(static_cast<double>(value));
  } else if constexpr (std::is_same_v<T, std::string>) {
    column.AppendText(value);
  } else if constexpr (std::is_same_v<T, Interval>) {
    column.AppendText(ToString(value));
  } else if constexpr (Scalar<T> && std::is_trivially_copyable_v<T>) {
    column.AppendFixed(value);
  } else if constexpr (Scalar<T>) {
    column.AppendText(boost::pfr::get<0>(value));
  } else {
    WriteMembers(value, column.children());
    column.CloseStruct();
  }
}

template <class T>
T ReadValue(const ColumnView& column, std::int64_t row);

template <class T>
T ReadMembers(std::span<const ColumnView> columns, std::int64_t row) {
  return WithIndices<kMemberCount<T>>([&]<std::size_t... kIndex>() {
    return T{ReadValue<MemberType<T, kIndex>>(columns[kIndex], row)...};
  });
}

/// The column must have the type of FieldOf<T>, though a NULL where T has none is caught.
template <class T>
T ReadValue(const ColumnView& column, std::int64_t row) {
  if (column.IsNull(row)) {
    if constexpr (Wrapper<T>) return T();
    ThrowNull(column.field());
  }
  if constexpr (kIsA<T, std::optional>) {
    return ReadValue<typename T::value_type>(column, row);
  } else if constexpr (kIsA<T, std::vector>) {
    auto [item, end] = column.Bounds(row);
    T items;
    items.reserve(end - item);
    for (; item < end; ++item) {
      items.push_back(ReadValue<typename T::value_type>(column.element(), item));
    }
    return items;
  } else if constexpr (std::is_same_v<T, bool>) {
    return column.Bool(row);
  } else if constexpr (std::is_integral_v<T>) {
    const auto value = column.Fixed<std::int64_t>(row);
    if (Int128{value} < std::numeric_limits<T>::min() ||
        Int128{value} > std::numeric_limits<T>::max()) {
      ThrowDoesNotFit(column.field(), std::to_string(value));
    }
    return static_cast<T>(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(column.Fixed<double>(row));
  } else if constexpr (std::is_same_v<T, std::string>) {
    return std::string(column.Text(row));
  } else if constexpr (std::is_same_v<T, Interval>) {
    return Parse<Interval>(column.Text(row));
  } else if constexpr (Scalar<T> && std::is_trivially_copyable_v<T>) {
    return column.Fixed<T>(row);
  } else if constexpr (Scalar<T>) {
    return T{std::string(column.Text(row))};
  } else {
    return ReadMembers<T>(column.children(), row);
  }
}

}  // namespace internal

/// A plain struct whose members all have a BigQuery type.
template <class T>
concept HasSchema = internal::RowStruct<T> && internal::IsColumn<T>();

template <HasSchema T>
const SchemaPtr& SchemaOf() {
  static const SchemaPtr schema = Share({internal::FieldsOf<T>()});
  return schema;
}

}  // namespace joist
