#include <arrow/array/data.h>
#include <arrow/buffer.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/bit_util.h>

#include "sql/expression.h"
#include "values/arrow_bridge.h"
#include "yaml/columns.h"
#include "yaml/expressions/formula.h"
#include "yaml/expressions/simple_sql.h"
#include "yaml/expressions/sql_errors.h"

namespace joist::yaml {
namespace {

struct SqlEvaluator {
  std::shared_ptr<sql::Expression> expression;
  Spec where;
  Purpose purpose;

  std::shared_ptr<arrow::ArrayData> operator()(const RowBatch& rows, Faults& faults) const {
    try {
      return Compute(rows);
    } catch (const sql::InvalidQuery&) {
      ColumnBuilder column(expression->field());
      AppendInPieces(rows, faults, column);
      return column.Finish(ToArrow(expression->field())->type());
    }
  }

  std::shared_ptr<arrow::ArrayData> Compute(const RowBatch& rows) const {
    if (purpose == Purpose::kValue) return expression->Evaluate(rows).arrow()->column_data(0);
    const auto bits = Unwrap(arrow::AllocateEmptyBitmap(rows.size()));
    for (const std::uint32_t row : expression->Matches(rows)) {
      arrow::bit_util::SetBit(bits->mutable_data(), row);
    }
    return arrow::ArrayData::Make(arrow::boolean(), rows.size(), {nullptr, bits}, 0);
  }

  // A piece is halved when it fails, until the row at fault stands alone, and doubled when not.
  void AppendInPieces(const RowBatch& rows, Faults& faults, ColumnBuilder& column) const {
    for (std::int64_t begin = 0, size = rows.size() / 2; begin < rows.size();) {
      size = std::clamp<std::int64_t>(size, 1, rows.size() - begin);
      try {
        const auto data = Compute(rows.Slice(begin, begin + size));
        const ColumnView result(expression->field(), *data);
        for (std::int64_t row = 0; row < size; ++row) column.AppendFrom(result, row);
        begin += size;
        size *= 2;
      } catch (const sql::InvalidQuery& error) {
        size /= 2;
        if (size > 0) continue;
        faults.Add(begin++, error.what(), where);
        column.AppendNull();
      }
    }
  }
};

Evaluator BindInDuckDb(const std::string& text, const SchemaPtr& schema, const Spec& where,
                       Purpose purpose) {
  const auto expression =
      BlameSql(where, [&] { return std::make_shared<sql::Expression>(text, schema); });
  return {expression->field(), SqlEvaluator{expression, where, purpose}};
}

// A batch in which a simple expression might fail is left to DuckDB, to say how.
Evaluator BindSql(const std::string& text, const Spec& where, Purpose purpose,
                  const SchemaPtr& schema) {
  const std::optional<Evaluator> simple = BindSimpleSql(text, schema, where);
  if (!simple) return BindInDuckDb(text, schema, where, purpose);
  return {simple->field,
          [=, full = std::optional<Evaluator>()](const RowBatch& rows, Faults& faults) mutable {
            Faults doubts(rows, /*are_handled=*/true);
            auto data = simple->evaluate(rows, doubts);
            if (doubts.by_row().empty()) return data;
            if (!full) full = BindInDuckDb(text, schema, where, purpose);
            return full->evaluate(rows, faults);
          }};
}

}  // namespace

Formula SqlFormula(const std::string& text, const Spec& where, Purpose purpose) {
  std::vector<std::string> names = BlameSql(where, [&] { return sql::Identifiers(text); });
  const bool is_clock =
      IsAmong({{"CURRENT_DATE", "CURRENT_DATETIME", "CURRENT_TIME", "CURRENT_TIMESTAMP"}}, text);
  if (names.size() == 1 && !is_clock &&
      (text == names.front() || text == "`" + names.front() + "`")) {
    return CopyFormula(names.front(), where);
  }
  return {std::move(names), false, std::bind_front(BindSql, text, where, purpose)};
}

}  // namespace joist::yaml
