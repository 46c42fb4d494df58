#include "sql/query.h"

#include <arrow/record_batch.h>
#include <fmt/format.h>

#include "sql/check/checker.h"
#include "sql/engine/transfer.h"

namespace joist::sql {
namespace {

constexpr std::size_t kBatchBytes = std::size_t{1} << 20;

Schema ResultSchema(std::span<const Column> outputs) {
  Schema schema;
  int unnamed = 0;
  for (const Column& output : outputs) {
    Field field = output.value.type;
    field.name = output.name.empty() ? fmt::format("f{}_", unnamed++) : output.name;
    if (FindField(schema.fields, field.name)) {
      throw InvalidQuery("Duplicate column names in the result are not supported: " + field.name);
    }
    schema.fields.push_back(std::move(field));
  }
  return schema;
}

}  // namespace

struct Query::State {
  explicit State(const std::string& spill_folder)
      : database(Database::Threads::kAll, spill_folder) {}

  Database database;
  std::deque<Source> sources;
  std::string sql;
  SchemaPtr schema;
  Database::Cursor cursor;
  bool finished = false;

  void Start() {
    std::vector<std::string> files;
    for (const Source& source : sources) {
      for (std::string& path : source.Paths()) files.push_back(std::move(path));
    }
    database.Confine(files);
    for (const Source& source : sources) source.Attach(database);
    cursor = database.Select(sql);
  }
};

Query::Query(std::string_view text, const Catalog& catalog, const std::string& spill_folder)
    : state_(std::make_unique<State>(spill_folder)) {
  const Tree tree(text, Form::kQuery, state_->database);
  Checker checker(state_->database, catalog);
  Relation relation = checker.CheckQuery(tree.root(), nullptr);
  state_->schema = Share(ResultSchema(relation.outputs));
  state_->sql = std::move(relation.sql);
  state_->sources = checker.sources();
}

Query::Query(Query&&) noexcept = default;
Query& Query::operator=(Query&&) noexcept = default;
Query::~Query() = default;

const SchemaPtr& Query::schema() const { return state_->schema; }

std::optional<RowBatch> Query::Next() {
  if (!state_->cursor) state_->Start();
  RowBatchBuilder rows(state_->schema);
  while (!state_->finished && rows.bytes() < kBatchBytes) {
    const std::shared_ptr<arrow::RecordBatch> result = state_->cursor();
    state_->finished = result == nullptr;
    if (result) AppendFromEngine(*result, rows);
  }
  if (rows.size() == 0) return std::nullopt;
  return rows.Finish();
}

}  // namespace joist::sql
