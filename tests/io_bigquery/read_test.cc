#include <SQLiteCpp/Database.h>
#include <gmock/gmock.h>
#include <sqlite3.h>

#include <fstream>
#include <functional>

#include "io/bigquery/client/storage_client.h"
#include "io/bigquery/local_warehouse.h"
#include "io/bigquery/read/field_selection.h"
#include "joist/io/bigquery.h"
#include "joist/io/managed.h"
#include "joist/model/basics.h"
#include "joist/model/side_inputs.h"
#include "joist/testing/passert.h"
#include "joist/testing/test_pipeline.h"
#include "joist/testing/test_stream.h"
#include "support/scratch_folder.h"

namespace joist::bigquery {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::ThrowsMessage;

struct Sale {
  std::int64_t id;
  std::string region;
  bool operator==(const Sale&) const = default;
};

struct Id {
  std::int64_t id;
  bool operator==(const Id&) const = default;
};

const std::vector<Sale> kSales = {{1, "east"}, {2, "west"}, {3, "east"}};

/// Runs pipelines as a cluster would: every element encoded, and bundles split and repeated.
class ReadTest : public ::testing::Test {
 protected:
  ReadTest() {
    Run([](Pipeline& p) { p | Create(kSales) | Write({.table = "local:d.sales"}); });
  }

  void Run(const std::function<void(Pipeline&)>& build) const {
    TestPipeline pipeline({"--warehouse", folder_.path(), "--threads=2"});
    build(pipeline);
    pipeline.Run();
  }

  ScratchFolder folder_;
};

TEST_F(ReadTest, RefusesASessionThatLacksAPlannedField) {
  const auto warehouse = OpenLocalWarehouse({folder_.path()});
  const ReadApi& reads = warehouse->Reads();
  const ReadSession session = reads.CreateReadSession(
      {.billing_project = "local", .table = TableReference::Parse("local:d.sales")});
  const auto stream = reads.ReadRows(session.streams.at(0), 0, session.arrow_schema,
                                     Share(Schema::Parse("id:INT64,gone:STRING")));
  EXPECT_THAT([&] { stream->Next(); }, ThrowsMessage<Error>(HasSubstr("did not send field gone")));
}

const SessionRequest kSalesRequest{.billing_project = "local", .table = {"local", "d", "sales"}};

std::vector<std::int64_t> IdsIn(const ReadApi& reads, const ReadSession& session) {
  std::vector<std::int64_t> ids;
  for (const std::string& name : session.streams) {
    const auto stream =
        reads.ReadRows(name, 0, session.arrow_schema, Share(Schema::Parse("id:INT64")));
    while (const std::optional<RowBatch> rows = stream->Next()) {
      for (std::int64_t row = 0; row < rows->size(); ++row) {
        ids.push_back(rows->column(0).Fixed<std::int64_t>(row));
      }
    }
  }
  std::ranges::sort(ids);
  return ids;
}

// As when a checkpoint holds the session, and the job resumes with or without `--faults`.
TEST_F(ReadTest, ASessionServesInProcessAndOverGrpcAlike) {
  const auto warehouse = OpenLocalWarehouse({folder_.path()});
  const ReadApi& in_process = warehouse->Reads();
  const StorageClient grpc({warehouse->GrpcTarget()}, kLocalRetry);
  EXPECT_THAT(IdsIn(grpc, in_process.CreateReadSession(kSalesRequest)), ElementsAre(1, 2, 3));
  EXPECT_THAT(IdsIn(in_process, grpc.CreateReadSession(kSalesRequest)), ElementsAre(1, 2, 3));
}

TEST_F(ReadTest, AReadInProcessTriesABusyCatalogAgain) {
  // SQLite shows an extension each new connection, and so the warehouse's own.
  static std::vector<sqlite3*> connections;
  connections.clear();
  const auto note =
      reinterpret_cast<void (*)()>(+[](sqlite3* opened, char**, const sqlite3_api_routines*) {
        connections.push_back(opened);
        return SQLITE_OK;
      });
  sqlite3_auto_extension(note);
  const auto warehouse = OpenLocalWarehouse({folder_.path()});
  sqlite3_cancel_auto_extension(note);
  ASSERT_FALSE(connections.empty());

  // The warehouse's wait for this writer runs out at once, and then the writer ends.
  SQLite::Database writer(folder_.path() / "catalog.sqlite", SQLite::OPEN_READWRITE);
  const auto give_up = [](void* other, int /*tries*/) {
    static_cast<SQLite::Database*>(other)->tryExec("ROLLBACK");
    return 0;
  };
  for (sqlite3* catalog : connections) sqlite3_busy_handler(catalog, give_up, &writer);

  writer.exec("BEGIN IMMEDIATE");
  const ReadSession session = warehouse->Reads().CreateReadSession(kSalesRequest);
  writer.exec("BEGIN IMMEDIATE");  // which throws unless the first was waited for
  EXPECT_THAT(IdsIn(warehouse->Reads(), session), ElementsAre(1, 2, 3));
  EXPECT_TRUE(sqlite3_get_autocommit(writer.getHandle()));
  for (sqlite3* catalog : connections) sqlite3_busy_handler(catalog, nullptr, nullptr);
}

TEST_F(ReadTest, GivesStructsTableRowsAndParsedValuesByEachMethod) {
  for (const ReadMethod method : {ReadMethod::kDirectRead, ReadMethod::kExport}) {
    Run([&](Pipeline& p) {
      ReadOptions options{.table = "local:d.sales", .method = method};
      PAssert(p | Read<Sale>(options)).ContainsInAnyOrder(kSales);
      const auto ids =
          p | ReadParsed(options, [](const Row& row) { return row.Get<std::int64_t>("id"); });
      PAssert(ids).ContainsInAnyOrder({1, 2, 3});
      options.fields = {"id"};
      PAssert(p | Read<TableRow>(options))
          .ContainsInAnyOrder({{R"({"id":1})"}, {R"({"id":2})"}, {R"({"id":3})"}});
    });
  }
}

TEST_F(ReadTest, ServesAsASideInput) {
  Run([](Pipeline& p) {
    const auto sales = p | Read<Sale>({.query = "SELECT * FROM local.d.sales"}) | AsList();
    const auto count = [](const std::string& region, const std::vector<Sale>& all) {
      return static_cast<int>(std::ranges::count(all, region, &Sale::region));
    };
    PAssert(p | Create<std::string>({"east", "north"}) | Map(count, sales))
        .ContainsInAnyOrder({2, 0});
  });
}

TEST_F(ReadTest, ReadsOneTableOrQueryForEachElement) {
  const std::vector<ReadRequest> requests = {
      {.table = "local:d.sales", .row_restriction = "region = 'east'"},
      {.table = "local:d.sales", .row_restriction = "FALSE"},
      {.query = "SELECT 'x' AS other, MAX(id) * 10 AS id FROM local.d.sales"}};
  for (const JobOptions& jobs : {JobOptions(), JobOptions{.temp_dataset = "local:d"}}) {
    Run([&](Pipeline& p) {
      PAssert(p | Create(requests) | ReadAll<Id>(jobs)).ContainsInAnyOrder({{1}, {3}, {30}});
    });
  }
  const auto read = [&](const ReadRequest& request) {
    Run([&](Pipeline& p) { p | Create<ReadRequest>({request}) | ReadAll<Id>(); });
  };
  EXPECT_THAT([&] { read({}); }, ThrowsMessage<Error>(HasSubstr("give a table or a query")));
  EXPECT_THAT([&] { read({"local:d.absent"}); }, ThrowsMessage<Error>(HasSubstr("d.absent")));
}

TEST_F(ReadTest, RefusesOptionsThatDoNotGoTogether) {
  const std::pair<ReadOptions, const char*> cases[] = {
      {{.table = "d.t", .row_restriction = "x", .method = ReadMethod::kExport}, "DIRECT_READ"},
      {{.table = "d.t", .export_format = ExportFormat::kJson}, "for the method EXPORT"},
      {{.table = "d.t", .jobs = {.use_legacy_sql = true}}, "not to a table"},
      {{.query = "q", .jobs = {.flatten_results = false}}, "needs temp_dataset"},
      {{.query = "q", .jobs = {.labels = {"team"}}}, "key=value"}};
  for (const auto& [options, message] : cases) {
    EXPECT_THAT([&] { Run([&](Pipeline& p) { p | Read(options); }); },
                ThrowsMessage<UsageError>(HasSubstr(message)));
  }
}

TEST_F(ReadTest, ManagedIoRoutesProjectsAndReadsBack) {
  using managed::kBigQuery;
  const std::string file = folder_.path() / "write.yaml";
  std::ofstream(file) << "table: 'local:d.in_{region}'\ndrop: [region]\n"
                      << "triggering_frequency_seconds: 10\n";
  for (int run = 0; run < 2; ++run) {
    Run([&](Pipeline& p) {
      p | Create(kSales) | managed::Write(kBigQuery, managed::Config::FromFile(file));
    });
  }
  Run([](Pipeline& p) {
    PAssert(p | managed::Read<TableRow>(
                    kBigQuery, {{"table", "local:d.in_east"}, {"row_restriction", "id > 1"}}))
        .ContainsInAnyOrder({{R"({"id":3})"}, {R"({"id":3})"}});
  });
}

TEST_F(ReadTest, ManagedIoChoosesTheMethodOfAStreamByTheMode) {
  // Only an exactly-once write has a step that waits for a checkpoint.
  const auto is_exactly_once = [&](const std::string& mode, const std::string& at_least_once) {
    bool waits = false;
    Run([&](Pipeline& p) {
      p.options().Set("dataflow_service_options", mode);
      p | TestStream<Sale>().AddElements({kSales[0]}).AdvanceWatermarkToInfinity() |
          managed::Write(managed::kBigQuery, {{"table", "local:d.streamed"},
                                              {"triggering_frequency_seconds", "1"},
                                              {"use_at_least_once_semantics", at_least_once}});
      waits = std::ranges::any_of(p.graph().steps, &joist::internal::Step::stable_input);
    });
    return waits;
  };
  EXPECT_TRUE(is_exactly_once("", "false"));
  Run([](Pipeline& p) {
    PAssert(p | Read<Sale>({.table = "local:d.streamed"})).ContainsInAnyOrder({kSales[0]});
  });
  EXPECT_FALSE(is_exactly_once("a,streaming_mode_at_least_once", "false"));
  EXPECT_FALSE(is_exactly_once("", "true"));
}

TEST(ManagedIo, RefusesWhatItDoesNotKnow) {
  using managed::Config;
  const auto write = [](const std::string& yaml) {
    return [yaml] { managed::Write("bigquery", Config::FromYaml(yaml)); };
  };
  EXPECT_THAT(write("tabel: d.t"), ThrowsMessage<UsageError>(HasSubstr("did you mean table")));
  EXPECT_THAT(write("keep: [a]"), ThrowsMessage<UsageError>(HasSubstr("needs a table")));
  EXPECT_THAT(write("{table: a.b, table: c.d}"), ThrowsMessage<UsageError>(HasSubstr("twice")));
  EXPECT_THAT(write("{table: a.b, method: X}"), ThrowsMessage<UsageError>(HasSubstr("chooses")));
  EXPECT_THAT(write("table: ["), ThrowsMessage<UsageError>(HasSubstr("line 1")));
  EXPECT_THAT([] { managed::Read("iceberg", {}); },
              ThrowsMessage<UsageError>(HasSubstr("iceberg")));
}

TEST(FieldSelection, ColumnsKeepTheOrderAskedAndMembersTheTables) {
  const Schema table = Schema::Parse("id:INT64,s:STRUCT<a:BOOL,b:ARRAY<STRUCT<x:BOOL,y:BOOL>>>");
  const auto select = [&](const std::vector<std::string>& paths) {
    return SelectFields(table, "t", paths, {});
  };
  const Schema some = select({"S.b.y", "id", "s.a"});
  EXPECT_EQ(some.ToString(), "s:STRUCT<a:BOOL,b:ARRAY<STRUCT<y:BOOL>>>,id:INT64");
  EXPECT_THAT(PathsOf(some, table), ElementsAre("s.a", "s.b.y", "id"));
  EXPECT_THAT(PathsOf(select({"s.a", "s", "id"}), table), IsEmpty());
  EXPECT_THAT([&] { select({"id.x"}); }, ThrowsMessage<Error>(HasSubstr("t has no field id.x")));
  EXPECT_THROW(select({"s.a", "s.A"}), UsageError);
}

}  // namespace
}  // namespace joist::bigquery
