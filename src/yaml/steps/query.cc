// A window's rows are written to Parquet files, over which the query runs as the warehouse's do.
// Where it can, a query that aggregates tallies its groups first, and so writes few rows or none.
#include "yaml/steps/query.h"

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <arrow/io/file.h>
#include <arrow/io/memory.h>
#include <arrow/ipc/dictionary.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <future>
#include <thread>

#include "formats/parquet/parquet_writer.h"
#include "model/library/rows/columns.h"
#include "model/library/rows/shards.h"
#include "sql/expression.h"
#include "sql/query.h"
#include "sql/syntax/token.h"
#include "values/arrow_bridge.h"
#include "values/disk.h"
#include "values/random_id.h"
#include "values/temporary_file.h"
#include "yaml/expressions/sql_errors.h"
#include "yaml/steps/gather.h"
#include "yaml/steps/grouped_query.h"

namespace joist::yaml {
namespace {

namespace fs = std::filesystem;

// A pack is an input's number and some of its rows. Many rows are copied as Arrow has them, which
// the number then says, and a few cost less as their coder writes them.
constexpr std::uint64_t kAsArrow = 1 << 20;
constexpr std::int64_t kLeastRowsAsArrow = 256;

std::string PackRows(std::size_t input, const RowBatch& rows) {
  rows.ThrowIfRejected();
  Encoder out;
  if (rows.size() < kLeastRowsAsArrow) {
    out.Varint(input);
    Encode(rows, out);
    return std::string(out.view());
  }
  out.Varint(kAsArrow + input);
  Encode(rows.schema(), out);
  const auto columns =
      Unwrap(arrow::ipc::SerializeRecordBatch(*rows.arrow(), arrow::ipc::IpcWriteOptions()));
  out.Varint(columns->size());
  return absl::StrCat(out.view(), std::string_view(*columns));
}

std::pair<std::size_t, RowBatch> UnpackRows(std::string_view pack) {
  Decoder in(pack);
  const std::uint64_t number = in.Varint();
  if (number < kAsArrow) return {number, Decode<RowBatch>(in)};
  const auto schema = Decode<SchemaPtr>(in);
  arrow::io::BufferReader columns(arrow::Buffer::FromString(std::string(in.Sized())));
  const arrow::ipc::DictionaryMemo none;
  return {number - kAsArrow,
          {schema, Unwrap(arrow::ipc::ReadRecordBatch(ToArrow(*schema), &none, {}, &columns))}};
}

struct WindowQuery {
  std::vector<Rows> inputs;
  std::vector<std::string> names;
  std::string text;
  Spec where;

  static fs::path FileOf(const fs::path& folder, std::size_t input) {
    return folder / fmt::format("{}.parquet", input);
  }

  /// With no folder, the tables are empty.
  sql::Query Prepare(const fs::path& folder) const {
    const auto find = [&](const sql::TableName& name) -> std::optional<sql::Table> {
      for (std::size_t i = 0; i < names.size(); ++i) {
        const bool is_only = names.size() == 1 && absl::EqualsIgnoreCase(name.table, "PCOLLECTION");
        if (name.dataset != "input" || !(is_only || absl::EqualsIgnoreCase(name.table, names[i])))
          continue;
        sql::Table table{inputs[i].schema()};
        if (!folder.empty()) table.files = {FileOf(folder, i)};
        return table;
      }
      where.Fail(
          fmt::format("unknown table {:?}; the inputs are {}", name.table,
                      names.size() == 1 ? "PCOLLECTION" : fmt::to_string(fmt::join(names, ", "))));
    };
    return {text, {"pipeline", "input", find}, folder.empty() ? "" : (folder / "spill").string()};
  }

  void WriteFiles(const Iterable<std::string>& packs, const fs::path& folder) const {
    std::vector<std::shared_ptr<arrow::io::OutputStream>> files;
    std::deque<formats::ParquetWriter> writers;
    for (const Rows& input : inputs) {
      files.push_back(Unwrap(arrow::io::FileOutputStream::Open(FileOf(folder, files.size()))));
      writers.emplace_back(input.schema(), files.back(),
                           formats::ParquetWriterOptions{formats::ParquetTuning::kFast});
    }
    // All of a window comes to one thread, so it gets helpers as the query will.
    constexpr std::size_t kPacksOfAThread = 32;
    const std::size_t most = packs.is_paged() ? 1 : packs.size() / kPacksOfAThread;
    const std::size_t threads =
        std::max<std::size_t>(std::min<std::size_t>(most, std::thread::hardware_concurrency()), 1);
    const auto write_share = [&](std::size_t share) {
      for (std::size_t index = 0; const std::string& pack : packs) {
        if (index++ % threads != share || pack.empty()) continue;
        const auto [input, rows] = UnpackRows(pack);
        writers.at(input).Write(rows);
      }
    };
    std::vector<std::future<void>> helpers;
    for (std::size_t share = 1; share < threads; ++share) {
      helpers.push_back(std::async(std::launch::async, write_share, share));
    }
    write_share(0);
    for (std::future<void>& helper : helpers) helper.get();
    for (formats::ParquetWriter& writer : writers) writer.Close();
    for (const auto& file : files) Check(file->Close());
  }

  void operator()(const Iterable<std::string>& packs, Output<Row>& out) const {
    const TemporaryPath folder(fs::path(TemporaryFolder()) / ("joist-sql-" + RandomId()));
    fs::create_directory(folder.path());
    fs::permissions(folder.path(), fs::perms::owner_all);
    WriteFiles(packs, folder.path());
    try {
      sql::Query query = Prepare(folder.path());
      while (std::optional<RowBatch> rows = query.Next()) out.Emit(*std::move(rows));
    } catch (const sql::InvalidQuery& error) {
      throw Error(fmt::format("{}, at {}", error.what(), where.position()));
    }
  }
};

/// Names among which are all the columns that a query of one table reads, or nothing if it may
/// read columns without naming them: by a star, or by the table's name or alias.
std::optional<std::vector<std::string>> NamesUsedBy(const std::string& query) {
  using enum sql::Token::Kind;
  const std::vector<sql::Token> tokens = sql::Tokenize(query);
  std::size_t tables = 0;
  for (std::size_t i = 1; i + 1 < tokens.size(); ++i) {
    const sql::Token& before = tokens[i - 1];
    const sql::Token& after = tokens[i + 1];
    const bool is_product =
        (before.kind == kName && !before.Is("VALUE")) || before.kind == kLiteral;
    if (tokens[i].Is("*") && !is_product && !before.Is("(") && !before.Is(")")) return std::nullopt;
    if (tokens[i].Is("JOIN")) return std::nullopt;
    if (!tokens[i].Is("FROM")) continue;
    const sql::Token& next = tokens[std::min(i + 2, tokens.size() - 1)];
    if (!after.Is("PCOLLECTION") ||
        (next.kind != kEnd && !next.IsAmong(" WHERE GROUP HAVING QUALIFY ORDER LIMIT "))) {
      return std::nullopt;
    }
    ++tables;
  }
  std::vector<std::string> names = sql::Identifiers(query);
  const auto is_table = [](const auto& name) {
    return absl::EqualsIgnoreCase(name, "PCOLLECTION");
  };
  if (tables == 0 || std::erase_if(names, is_table) != tables) return std::nullopt;
  return names;
}

Planned<SchemaPtr> CheckedSchema(const WindowQuery& query) {
  return query.inputs[0].pipeline().Derive(
      [query] { return BlameSql(query.where, [&] { return query.Prepare("").schema(); }); });
}

Rows QueryWindows(const WindowQuery& query) {
  for (const Rows& input : query.inputs) {
    input.AddDemand([is_alone = query.inputs.size() == 1, text = query.text, where = query.where] {
      return rows::DemandOnlyToCompute(is_alone ? BlameSql(where, [&] { return NamesUsedBy(text); })
                                                : std::nullopt);
    });
  }
  const auto schema = CheckedSchema(query);
  return GatherWindows(query.inputs, {PackRows, query}).SetSchema(schema);
}

}  // namespace

Rows QueryRows(const std::vector<Rows>& inputs, const std::vector<std::string>& names,
               const std::string& query, const Spec& where) {
  for (const Rows& input : inputs) {
    if (input.windowing().windows->merges() && !input.node().grouped) {
      where.Fail("SQL over sessions is not supported, as they are found for each key; use Combine");
    }
  }
  const WindowQuery whole{inputs, names, query, where};
  // Under a trigger, each key would fire by itself.
  if (inputs.size() > 1 || !rows::CanShard(inputs[0])) return QueryWindows(whole);
  const auto grouping = BlameSql(where, [&] { return sql::FindGrouping(query, "PCOLLECTION"); });
  if (!grouping) return QueryWindows(whole);

  const auto schema = CheckedSchema(whole);  // first, so that errors speak of the whole query
  Rows groups = TallyGroups(inputs[0], *grouping, where);
  if (grouping->selected.empty()) groups = QueryWindows({{groups}, names, grouping->rest, where});
  return SelectAs(groups, grouping->selected, schema);
}

}  // namespace joist::yaml
