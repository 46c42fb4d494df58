#include "io_files/fixture.h"
#include "joist/io/files/custom.h"
#include "joist/library.h"
#include "joist/testing/test_pipeline.h"

namespace joist::test {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

struct Reading {
  std::int64_t second;
};

TEST_F(Files, OneFileHoldsEachRowOnceWhenBundlesAreRetried) {
  TestPipeline p;
  p | Create({"only"}) | WriteText({.path = "a.txt"});
  p | Create({Reading{1}}) | WriteCsv({.path = "a.csv"});
  p | Create(std::vector<Reading>()) | WriteCsv({.path = "none.csv"});
  p.Run();
  EXPECT_THAT(Listing(), ElementsAre("a.csv", "a.txt", "none.csv"));
  EXPECT_EQ(Contents("a.txt") + Contents("a.csv") + Contents("none.csv"),
            "only\nsecond\n1\nsecond\n");
}

TEST_F(Files, EachPaneOfEachWindowGetsItsFile) {
  TestPipeline p;
  const auto readings = p |
                        TestStream<Reading>()
                            .AddTimestamped({{{1}, Instant(1s)}, {{61}, Instant(61s)}})
                            .AdvanceWatermarkTo(Instant(60s))
                            .AddTimestamped({{{2}, Instant(2s)}})
                            .AdvanceWatermarkToInfinity() |
                        WindowInto({.windows = FixedWindows(1min), .allowed_lateness = 1min});
  PAssert(readings | WriteCsv({.path = "r.csv", .files_per_window = 1}) | Map(&WrittenFile::rows))
      .ContainsInAnyOrder({1, 1, 1});
  EXPECT_THAT([&] { readings | WriteCsv({.path = "all.csv"}); }, FailsWith("files_per_window"));
  p.Run();
  const Strings names = Listing();
  ASSERT_THAT(names, ElementsAre("r-19700101T000000Z-19700101T000100Z-pane0-0-of-1.csv",
                                 "r-19700101T000000Z-19700101T000100Z-pane1-0-of-1.csv",
                                 "r-19700101T000100Z-19700101T000200Z-pane0-0-of-1.csv"));
  EXPECT_EQ(Contents(names[0]) + Contents(names[1]) + Contents(names[2]),
            "second\n1\nsecond\n2\nsecond\n61\n");
}

TEST_F(Files, ShardsShareTheLinesAndAFunctionReadsThemBack) {
  Pipeline write;
  write | GenerateSequence({.to = 100}) | Map([](std::int64_t n) { return std::to_string(n); }) |
      WriteText({.path = "n.txt.gz", .files_per_window = 2});
  write.Run();
  EXPECT_THAT(Listing(), ElementsAre("n-pane0-0-of-2.txt.gz", "n-pane0-1-of-2.txt.gz"));

  TestPipeline read;
  PAssert(read |
          ReadWholeFiles<int>("n-*",
                              [](std::istream& in, Output<int>& out) {
                                for (int number = 0; in >> number;) out.Emit(number);
                              }) |
          CombineGlobally(Sum()))
      .ContainsInAnyOrder({4950});
  read.Run();
}

TEST_F(Files, AFunctionReadsEachBlockOnceAndItsErrorsNameTheFile) {
  const auto read = ReadFileBlocks<std::string>(
      "*.bin", 3, [](std::istream& in, OffsetRange block, Output<std::string>& out) {
        std::string bytes(block.end - block.begin, ' ');
        in.read(bytes.data(), std::ssize(bytes));
        if (bytes == "bad") throw Error("a bad block");
        out.Emit(bytes);
      });
  Save("a.bin", "abcdefg");
  TestPipeline p;
  PAssert(p | read).ContainsInAnyOrder({"abc", "def", "g"});
  p.Run();

  Save("b.bin", "bad");
  Pipeline failing;
  failing | read;
  EXPECT_THAT([&] { failing.Run(); }, FailsWith("b.bin: a bad block"));
}

}  // namespace
}  // namespace joist::test
