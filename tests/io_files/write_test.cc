#include <sys/resource.h>

#include <csignal>

#include "io_files/fixture.h"
#include "support/collect.h"
#include "support/random_rows.h"

namespace joist::test {
namespace {

namespace fs = std::filesystem;

struct Tally {
  std::string word;
  std::int64_t count;
};

TEST_F(Files, WritesStructsToOneFileAtThePath) {
  Pipeline pipeline;
  const auto written = joist::testing::RunAndCollect(
      pipeline | Create({Tally{"a;b", 2}}) | WriteCsv({.path = "new/a.txt", .delimiter = ";"}));
  EXPECT_EQ(Contents("new/a.txt"), "word;count\n\"a;b\";2\n");
  EXPECT_EQ(written.at(0).rows, 1);
  EXPECT_EQ(Listing(), Strings{"new"});
}

TEST_F(Files, WritesAFileForZeroRows) {
  Pipeline pipeline;
  const auto none = pipeline | Create(std::vector<Tally>());
  const Strings paths = {"a.csv", "a.jsonl", "a.jsonl.gz", "a.parquet"};
  for (const std::string& path : paths) none | WriteRows({.path = path});
  pipeline.Run();
  EXPECT_EQ(Listing(), paths);
  EXPECT_EQ(Contents("a.csv"), "word,count\n");
  EXPECT_TRUE(Contents("a.jsonl.gz").starts_with("\x1F\x8B"));
  for (const std::string& path : paths) EXPECT_EQ(Read({path}), Strings());
}

TEST_F(Files, WritesFailedRowsAsJsonLines) {
  Pipeline pipeline;
  pipeline | Create({FailedRow{{R"({"n":"x"})"}, "bad", "t", "n", "f:2"}}) |
      WriteFailedRows({.path = "bad.jsonl"});
  pipeline.Run();
  EXPECT_EQ(
      Contents("bad.jsonl"),
      R"({"failed_row":{"n":"x"},"error_message":"bad","table":"t","field":"n","source":"f:2"})"
      "\n");
}

TEST_F(Files, LeavesTheOldFileAndNothingElseAfterAFailure) {
  std::string text;
  for (int row = 0; row < 200'000; ++row) text += "{\"n\":1}\n";
  Save("in.jsonl", text + "{");
  Save("out.csv", "old");
  for (const std::string path : {"out.csv", "new/out.parquet"}) {
    EXPECT_THAT([&] { Copy("in.jsonl", path); }, FailsWith("in.jsonl:200001: "));
  }
  EXPECT_EQ(Contents("out.csv"), "old");
  EXPECT_EQ(Listing(), (Strings{"in.jsonl", "out.csv"}));
}

// A limit on the size of files fails a write just as a full disk does.
TEST_F(Files, NamesTheFileWhenThereIsNoRoom) {
  Save("in.csv", "text\n" + std::string(1000, 'x'));
  rlimit before{};
  getrlimit(RLIMIT_FSIZE, &before);
  const rlimit small{100, before.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  for (const std::string path : {"out.csv", "out.parquet"}) {
    setrlimit(RLIMIT_FSIZE, &small);
    const std::string error = joist::testing::ErrorOf([&] { Copy("in.csv", path); });
    setrlimit(RLIMIT_FSIZE, &before);
    EXPECT_THAT(error, ::testing::HasSubstr(path + ": File too large"));
  }
  std::signal(SIGXFSZ, handler);
  EXPECT_EQ(Listing(), Strings{"in.csv"});
}

TEST_F(Files, ReplacesAFileThroughItsLinkAndKeepsItPrivate) {
  Save("a.csv", "n\n007\n");
  Save("real.jsonl", "old");
  constexpr fs::perms kPrivate = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions("real.jsonl", kPrivate);
  fs::create_symlink("real.jsonl", "link.jsonl");
  Copy("a.csv", "link.jsonl");
  EXPECT_EQ(Contents("real.jsonl"), "{\"n\":\"007\"}\n");
  EXPECT_EQ(fs::status("real.jsonl").permissions(), kPrivate);
}

TEST_F(Files, RefusesWhatAFormatCannotHold) {
  Save("a.jsonl", R"({"tags":["x"]})");
  EXPECT_THAT([&] { Copy("a.jsonl", "b.csv"); }, FailsWith("CSV cannot hold field tags"));
  EXPECT_THAT([&] { Copy("a.jsonl", "b.parquet.gz"); }, FailsWith("cannot be .gz"));
  EXPECT_THAT([&] { Copy("a.jsonl", "b.xlsx"); }, FailsWith("set format"));
  EXPECT_EQ(Listing(), Strings{"a.jsonl"});
}

TEST_F(Files, RandomRowsSurviveEveryFormat) {
  const Strings paths = {"a.csv", "a.tsv.zst", "a.jsonl", "a.jsonl.gz", "a.parquet"};
  for (int seed = 0; seed < 60; ++seed) {
    const std::string& path = paths[seed % paths.size()];
    RandomRows random(seed);
    const SchemaPtr schema = random.MakeSchema(seed % paths.size() < 2 ? 0 : 3);
    std::vector<RowBatch> batches;
    batches.reserve(8);
    for (int i = 0; i < 8; ++i) batches.push_back(random.MakeBatch(schema, seed < 5 ? 1000 : 10));

    Pipeline pipeline(FourThreads());
    const auto emit = [&](int index, Output<Row>& out) { out.Emit(batches[index]); };
    pipeline | Create({0, 1, 2, 3, 4, 5, 6, 7}) | FlatMap(emit) | WriteRows({.path = path});
    pipeline.Run();
    ASSERT_TRUE(
        SameRows(ReadBatches({.paths = Strings{path}, .schema = *schema}), batches, Order::kAny))
        << seed;
  }
}

}  // namespace
}  // namespace joist::test
