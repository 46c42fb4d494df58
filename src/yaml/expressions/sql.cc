#include <absl/strings/match.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include "sql/expression.h"
#include "yaml/expressions/formula.h"

namespace joist::yaml {
namespace {

template <class Step>
auto BlameSql(const Spec& where, const Step& step) {
  try {
    return step();
  } catch (const sql::InvalidQuery& error) {
    where.Fail(error.what());
  }
}

// Halves the rows until the first that fails stands alone, so that the error can name it.
RowBatch EvaluateOrBlame(sql::Expression& expression, const RowBatch& rows, const Spec& where) {
  try {
    return expression.Evaluate(rows);
  } catch (const sql::InvalidQuery& error) {
    if (const std::int64_t half = rows.size() / 2; half > 0) {
      EvaluateOrBlame(expression, rows.Slice(0, half), where);
      EvaluateOrBlame(expression, rows.Slice(half, rows.size()), where);
    }
    const auto source = rows.size() == 1 ? rows.SourceOf(0) : std::nullopt;
    throw Error(fmt::format("{}{}, in the expression at {}", source ? *source + ": " : "",
                            error.what(), where.position()));
  }
}

}  // namespace

Formula SqlFormula(const std::string& text, const Spec& where) {
  std::vector<std::string> names = BlameSql(where, [&] { return sql::Identifiers(text); });
  if (names.size() == 1 && !absl::StartsWithIgnoreCase(text, "CURRENT_") &&
      (text == names.front() || text == "`" + names.front() + "`")) {
    return CopyFormula(names.front(), where);
  }
  return {std::move(names), false, [text, where](const SchemaPtr& schema) {
            const auto expression =
                BlameSql(where, [&] { return std::make_shared<sql::Expression>(text, schema); });
            return Evaluator{
                expression->field(), [expression, where](const RowBatch& rows) {
                  return EvaluateOrBlame(*expression, rows, where).arrow()->column_data(0);
                }};
          }};
}

}  // namespace joist::yaml
