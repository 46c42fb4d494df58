#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <random>
#include <string>
#include <vector>

#include "joist/values/row_batch.h"
#include "support/rows.h"
#include "values/ranges.h"
#include "values/scalar_text.h"

namespace joist::test {

/// Seeded schemas of every type, with nesting and awkward names, and rows of random and edge
/// values.
class RandomRows {
 public:
  explicit RandomRows(std::uint64_t seed) : random_(seed) {}

  /// With `depth` 0 it has no STRUCT and no ARRAY, so CSV can hold it.
  SchemaPtr MakeSchema(int depth = 3) { return Share({MakeFields(depth, depth > 0, 8)}); }

  RowBatch MakeBatch(const SchemaPtr& schema, std::int64_t rows) {
    RowBatchBuilder builder(schema);
    for (ColumnBuilder& column : builder.columns()) {
      null_percent_ = Pick({0, 0, 20, 20, 100});
      for (std::int64_t row = 0; row < rows; ++row) Append(column);
    }
    builder.KeepRows(rows);
    return builder.Finish();
  }

  /// Both ends included.
  std::int64_t Between(std::int64_t least, std::int64_t most) {
    return std::uniform_int_distribution<std::int64_t>(least, most)(random_);
  }

 private:
  template <class T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Between(0, std::ssize(choices) - 1)];
  }

  bool OneIn(int count) { return Between(1, count) == 1; }

  // Often an end of the range, or small.
  std::int64_t EdgyBetween(std::int64_t least, std::int64_t most) {
    if (OneIn(2)) return Between(least, most);
    return std::clamp(Pick({least, most, Between(-3, 3)}), least, most);
  }

  std::vector<Field> MakeFields(int depth, bool arrays, int most) {
    std::vector<Field> fields(Between(1, most));
    for (std::size_t i = 0; i < fields.size(); ++i) {
      Field& field = fields[i];
      field.name = Pick({"c", "Col_", "select", "daily total ", "größe", "a:b%", "9", "名前"}) +
                   std::to_string(i);
      field.type = depth > 0 && OneIn(5)
                       ? Type::kStruct
                       : static_cast<Type>(Between(0, static_cast<int>(Type::kRange)));
      field.mode = arrays && OneIn(4) ? Mode::kRepeated
                                      : Pick({Mode::kNullable, Mode::kNullable, Mode::kRequired});
      if (field.type == Type::kStruct) field.fields = MakeFields(depth - 1, arrays, 4);
      if (field.type == Type::kRange) {
        field.fields =
            RangeField("", Pick({Type::kDate, Type::kDateTime, Type::kTimestamp})).fields;
      }
    }
    return fields;
  }

  void Append(ColumnBuilder& column) {
    if (column.is_list()) {
      for (std::int64_t items = Between(0, 3); items > 0; --items) Append(column.element());
      column.CloseList();
    } else if (column.field().mode == Mode::kNullable && Between(1, 100) <= null_percent_) {
      column.AppendNull();
    } else {
      AppendValue(column);
    }
  }

  void AppendValue(ColumnBuilder& column) {
    switch (column.field().type) {
      case Type::kBool:
        return column.AppendBool(OneIn(2));
      case Type::kInt64:
        return column.AppendFixed(EdgyBetween(INT64_MIN, INT64_MAX));
      case Type::kFloat64:
        return column.AppendFixed(MakeDouble());
      case Type::kNumeric:
        return column.AppendFixed(MakeNumeric());
      case Type::kBigNumeric:
        return column.AppendFixed(MakeBigNumeric());
      case Type::kString:
        return column.AppendText(MakeString());
      case Type::kBytes:
        return column.AppendText(MakeBytes());
      case Type::kDate:
        return column.AppendFixed(static_cast<int>(EdgyBetween(kFirstDate.days, kLastDate.days)));
      case Type::kTime:
        return column.AppendFixed(EdgyBetween(0, kMicrosPerDay - 1));
      case Type::kDateTime:
      case Type::kTimestamp:
        return column.AppendFixed(EdgyBetween(kFirstMicros, kLastMicros));
      case Type::kInterval:
        return column.AppendText(ToString(MakeInterval()));
      case Type::kGeography:
        return column.AppendText(
            Pick({"POINT(1 2)", "LINESTRING(-122.35 47.6, 0 0)", "POLYGON((0 0, 1 0, 1 1, 0 0))"}));
      case Type::kJson:
        return column.AppendText(Pick({"{}", "[]", "true", "1.50", R"("a \"b\"\n")",
                                       R"({"k":[1,null,{"é":12345678901234567890123}]})"}));
      case Type::kRange:
        AppendBound(column.child(0), -1);
        AppendBound(column.child(1), 1);
        return column.CloseStruct();
      case Type::kStruct:
        for (ColumnBuilder& member : column.children()) Append(member);
        return column.CloseStruct();
    }
  }

  void AppendBound(ColumnBuilder& bound, int sign) {
    if (OneIn(4)) return bound.AppendNull();
    if (bound.field().type != Type::kDate)
      return bound.AppendFixed(sign * Between(1, -kFirstMicros));
    bound.AppendFixed(static_cast<int>(sign * Between(1, -kFirstDate.days)));
  }

  double MakeDouble() {
    using Limits = std::numeric_limits<double>;
    if (OneIn(3)) return static_cast<double>(Between(-100'000, 100'000)) / 100;
    const auto any = std::bit_cast<double>(random_());
    if (OneIn(2) && !std::isnan(any)) return any;
    return Pick({0.0, 1e22, Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity(),
                 Limits::max(), Limits::denorm_min()});
  }

  Numeric MakeNumeric() {
    const Int128 wide = Int128{Between(INT64_MIN, INT64_MAX)} * Between(0, INT64_MAX);
    const Int128 cents = Int128{Between(-99'999, 99'999)} * 10'000'000;
    return {Pick({wide, cents, Int128{Between(-1, 1)}, kLargestNumeric, -kLargestNumeric})};
  }

  BigNumeric MakeBigNumeric() {
    constexpr std::uint64_t kOnes = UINT64_MAX;
    return Pick<BigNumeric>({{{random_(), random_(), random_(), random_()}},
                             {{random_(), random_()}},
                             Parse<BigNumeric>(ToString(MakeNumeric())),
                             {{kOnes, kOnes, kOnes, kOnes >> 1}},
                             {{0, 0, 0, ~(kOnes >> 1)}}});
  }

  // Its hours stay within the 64 bits of nanoseconds that Storage Read has for them.
  Interval MakeInterval() {
    return {static_cast<int>(EdgyBetween(-kMostIntervalMonths, kMostIntervalMonths)),
            static_cast<int>(EdgyBetween(-kMostIntervalDays, kMostIntervalDays)),
            EdgyBetween(-INT64_MAX / 1000, INT64_MAX / 1000)};
  }

  std::string MakeString() {
    std::string text;
    for (std::int64_t parts = Pick({0, 1, 2, 5, 30}); parts > 0; --parts) {
      text += Pick({"a", "word", " ", ",", "\"", "'", "\\", "\n", "\r\n", "\t", "\x01", "é", "日本",
                    "🙂", "NULL", "007", "1.50", "true"});
    }
    return text;
  }

  std::string MakeBytes() {
    std::string bytes(Pick({0, 1, 2, 3, 7, 200}), '\0');
    for (char& byte : bytes) byte = static_cast<char>(random_());
    return bytes;
  }

  std::mt19937_64 random_;
  int null_percent_ = 0;
};

}  // namespace joist::test
