#include "sql/expression.h"

#include <arrow/array/data.h>
#include <arrow/record_batch.h>
#include <fmt/format.h>

#include <algorithm>

#include "sql/check/checker.h"
#include "sql/engine/transfer.h"

namespace joist::sql {

struct Expression::State {
  Database database{Database::Threads::kCaller};
  Source input;
  std::string sql;
  SchemaPtr result;

  /// Gives the batch to the engine, and returns what to select it from. That has a `rowid`.
  std::string Load(const RowBatch& batch) {
    const std::vector<std::size_t> columns = input.UsedColumns();
    if (columns.empty()) return fmt::format("range({}) AS numbers(rowid)", batch.size());
    CreateTable(database, input.relation, *input.table.schema, columns);
    database.Append(input.relation, ToEngine(batch, columns));
    return input.relation;
  }
};

Expression::Expression(std::string_view text, SchemaPtr input) : state_(std::make_unique<State>()) {
  state_->database.Confine({});
  state_->input = {.relation = "input", .used = std::vector<bool>(input->fields.size())};
  state_->input.table.schema = std::move(input);
  const Tree tree(Tokens(text), Form::kRowExpression, state_->database);
  const Catalog no_tables;
  const Scope scope{.columns = ColumnsOf(state_->input, state_->input.relation)};
  Calls calls(state_->database);
  Value value = Checker(calls, no_tables).CheckScalar(tree.root(), scope, "an expression");
  value.type.name = "f0_";
  state_->sql = std::move(value.sql);
  state_->result = Share({{std::move(value.type)}});
}

Expression::Expression(Expression&&) noexcept = default;
Expression& Expression::operator=(Expression&&) noexcept = default;
Expression::~Expression() = default;

const Field& Expression::field() const { return state_->result->fields.front(); }

RowBatch Expression::Evaluate(const RowBatch& batch) {
  const Database::Cursor cursor =
      state_->database.Select(fmt::format("SELECT {} FROM {}", state_->sql, state_->Load(batch)));
  RowBatchBuilder rows(state_->result);
  while (const std::shared_ptr<arrow::RecordBatch> part = cursor()) AppendFromEngine(*part, rows);
  return rows.Finish();
}

std::vector<std::uint32_t> Expression::Matches(const RowBatch& batch) {
  const Database::Cursor cursor = state_->database.Select(
      fmt::format("SELECT rowid::UINTEGER FROM {} WHERE {}", state_->Load(batch), state_->sql));
  std::vector<std::uint32_t> rows;
  while (const std::shared_ptr<arrow::RecordBatch> part = cursor()) {
    const auto* found = part->column_data(0)->GetValues<std::uint32_t>(1);
    rows.insert(rows.end(), found, found + part->num_rows());
  }
  std::ranges::sort(rows);  // the engine may answer IN with a join
  return rows;
}

Predicate::Predicate(std::string_view text, SchemaPtr input) : expression_(text, std::move(input)) {
  const std::string type = DescribeType(expression_.field());
  if (type != "BOOL")
    throw InvalidQuery("A condition should return type BOOL, but returns " + type);
}

std::vector<std::string> Identifiers(std::string_view text) {
  std::vector<std::string> names;
  const std::vector<Token> tokens = Tokenize(text);
  for (std::size_t i = 0; tokens[i].kind != Token::Kind::kEnd; ++i) {
    const bool is_member_or_type = i > 0 && (tokens[i - 1].Is(".") || tokens[i - 1].Is("AS"));
    const bool is_prefix = tokens[i + 1].Is("(") || tokens[i + 1].kind == Token::Kind::kLiteral;
    if (tokens[i].kind == Token::Kind::kName && !is_member_or_type && !is_prefix) {
      names.push_back(tokens[i].text);
    }
  }
  return names;
}

}  // namespace joist::sql
