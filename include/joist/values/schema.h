#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace joist {

/// BigQuery's column types.
enum class Type {
  kBool,
  kInt64,
  kFloat64,
  kNumeric,
  kBigNumeric,
  kString,
  kBytes,
  kDate,
  kTime,
  kDateTime,
  kTimestamp,
  kInterval,
  kGeography,
  kJson,
  kRange,
  kStruct,
};

enum class Mode { kNullable, kRequired, kRepeated };

/// The GoogleSQL name, such as INT64.
std::string_view TypeName(Type type);

/// Takes GoogleSQL and legacy names (INTEGER, RECORD) in any letter case.
std::optional<Type> TypeFromName(std::string_view name);

struct Field {
  std::string name;
  Type type = Type::kString;
  Mode mode = Mode::kNullable;
  /// The members of a STRUCT. A RANGE has two, `start` and `end`: see RangeField.
  std::vector<Field> fields;
  std::string description;
  std::optional<std::int64_t> max_length;  ///< STRING(L) in characters, BYTES(L) in bytes
  std::optional<int> precision;            ///< NUMERIC(P, S) and BIGNUMERIC(P, S)
  std::optional<int> scale;
  /// Other keys of BigQuery's field resource (policyTags, collation), as a JSON object or empty.
  std::string attributes;

  bool operator==(const Field&) const = default;
};

/// A RANGE of DATE, DATETIME or TIMESTAMP.
Field RangeField(std::string name, Type element, Mode mode = Mode::kNullable);

/// The type as GoogleSQL spells it, such as ARRAY<STRUCT<id INT64>>.
std::string DescribeType(const Field& field);

/// A name in lower case, as a key under which names that BigQuery takes for one are equal.
std::string FoldName(std::string_view name);

/// The position of a field. As in BigQuery, letter case does not matter.
std::optional<std::size_t> FindField(std::span<const Field> fields, std::string_view name);

struct Schema {
  std::vector<Field> fields;

  /// Reads `id:INT64,tags:ARRAY<STRING>,at:STRUCT<x:FLOAT64> NOT NULL`, or BigQuery's JSON: a list
  /// of fields or an object with `fields`. Throws UsageError.
  static Schema Parse(std::string_view text);

  /// The `name:TYPE` form, which leaves out descriptions and attributes.
  std::string ToString() const;

  /// BigQuery's `{"fields": [...]}`, with the legacy type names that its API returns.
  std::string ToJson() const;

  /// Throws UsageError for an empty or repeated name, an empty STRUCT, or a limit passed.
  void Validate() const;

  bool operator==(const Schema&) const = default;
};

using SchemaPtr = std::shared_ptr<const Schema>;

inline SchemaPtr Share(Schema schema) { return std::make_shared<const Schema>(std::move(schema)); }

}  // namespace joist
