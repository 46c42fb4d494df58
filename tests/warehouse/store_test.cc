#include "warehouse/store/store.h"

#include <SQLiteCpp/Database.h>
#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <numeric>
#include <random>
#include <thread>

#include "support/scratch_folder.h"
#include "warehouse/grpc/stream_rows.h"
#include "warehouse/ids.h"
#include "warehouse/store/changes.h"
#include "warehouse/streams/write_streams.h"

namespace joist::warehouse {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

pid_t Spawn(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    [&]() noexcept { work(); }();
    _exit(0);
  }
  return child;
}

int Wait(pid_t child) {
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

Ids Sequence(std::int64_t first, std::size_t count) {
  Ids ids(count);
  std::iota(ids.begin(), ids.end(), first);
  return ids;
}

class StoreTest : public testing::Test {
 protected:
  std::ptrdiff_t DataFileCount() const { return CountEntries(folder / "data"); }

  ScratchFolder scratch;
  fs::path folder = scratch.path() / "new" / "warehouse";
};

TEST_F(StoreTest, ProcessesThatCreateEverythingAtOnceAllLand) {
  std::vector<pid_t> children;
  for (const std::int64_t id : Sequence(0, 8)) {
    children.push_back(Spawn([&] {
      Store store(folder);
      Write(store, {id});
    }));
  }
  for (const pid_t child : children) EXPECT_EQ(Wait(child), 0);
  Store store(folder);
  EXPECT_THAT(Read(store), testing::UnorderedElementsAreArray(Sequence(0, 8)));
}

TEST_F(StoreTest, ANewerFormatIsRefused) {
  {
    const Store store(folder);
  }
  SQLite::Database((folder / "catalog.sqlite").string(), SQLite::OPEN_READWRITE)
      .exec("PRAGMA user_version = 3");
  EXPECT_THAT([&] { const Store store(folder); }, ThrowsMessage<Error>(HasSubstr("newer Joist")));
}

TEST_F(StoreTest, ADeadProcessLeavesOnlyWhatItCommitted) {
  const int status = Wait(Spawn([&] {
    Store store(folder);
    Write(store, {1});
    fs::create_symlink(store.CreateSocketFolder(), scratch.path() / "sockets");
    std::ofstream(store.StagingFolder() / "staged") << "rows";
    NewFiles uncommitted(store);
    uncommitted.Write(BatchOf({2}));
    uncommitted.Seal();
    Transaction transaction = store.Begin(Access::kWrite);
    transaction.SaveJob({.project = "local", .id = "job", .process = store.process()});
    transaction.Commit();
    raise(SIGKILL);
  }));
  ASSERT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
  ASSERT_EQ(DataFileCount(), 2);
  std::ofstream(folder / "data" / "mine.parquet") << "a user's own file";

  Store store(folder);
  EXPECT_THAT(Read(store), ElementsAre(1));
  EXPECT_EQ(store.Begin(Access::kRead).FindJob("local", "job")->error_reason, "backendError");
  EXPECT_EQ(DataFileCount(), 2);
  EXPECT_TRUE(fs::exists(folder / "data" / "mine.parquet"));
  EXPECT_EQ(CountEntries(folder / "processes"), 1);
  EXPECT_FALSE(fs::exists(scratch.path() / "sockets"));
}

TEST_F(StoreTest, ALiveProcessKeepsItsUncommittedFiles) {
  Store writer(folder);
  NewFiles uncommitted(writer);
  uncommitted.Write(BatchOf({1}));
  const DataFiles files = uncommitted.Seal();
  const Store other(folder);
  EXPECT_THAT(Read(other, files), ElementsAre(1));
}

TEST_F(StoreTest, AKillAtAnyMomentLeavesOneWholeVersion) {
  {
    Store store(folder);
    Replace(store, Ids(100, 0));
  }
  std::mt19937 random(1);
  for (int round = 0; round < 30; ++round) {
    std::array<int, 2> written{};
    ASSERT_EQ(pipe(written.data()), 0);
    const pid_t child = Spawn([&] {
      Store store(folder);
      for (int version = 1; version < 100'000; ++version) {
        Replace(store, Ids(100, version));
        if (version == 1) close(written[1]);
      }
    });
    close(written[1]);
    char none = 0;  // the pipe ends at the first write, however slow the build is
    ASSERT_EQ(read(written[0], &none, 1), 0);
    close(written[0]);
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 20'000));
    kill(child, SIGKILL);
    ASSERT_EQ(WTERMSIG(Wait(child)), SIGKILL);
    Store store(folder);
    const Ids ids = Read(store);
    ASSERT_EQ(ids, Ids(100, ids.at(0)));
    ASSERT_EQ(DataFileCount(), 1);
  }
}

TEST_F(StoreTest, ReplacedFilesLastAsLongAsTheirReaders) {
  Store writer(folder);
  Store reader(folder);
  Write(writer, {1});
  {
    Snapshot snapshot(reader);
    const DataFiles files = snapshot.Add(kTable).files;
    Replace(writer, {2});
    EXPECT_THAT(Read(reader, files), ElementsAre(1));
  }
  EXPECT_EQ(DataFileCount(), 1);
  EXPECT_THAT(Read(reader), ElementsAre(2));
}

TEST_F(StoreTest, AnExpiredTableIsGoneWithItsFiles) {
  Store store(folder);
  Write(store, {1}, {.table = kTable, .expires = Now() - 1});
  EXPECT_FALSE(store.Begin(Access::kRead).FindTable(kTable));
  EXPECT_EQ(DataFileCount(), 0);
  Write(store, {2});
  EXPECT_THAT(Read(store), ElementsAre(2));
}

TEST_F(StoreTest, EvenRangesCoverEveryRowOnce) {
  Store store(folder);
  std::mt19937 random(2);
  Ids all;
  for (int file = 0; file < 12; ++file) {
    const Ids ids = Sequence(std::ssize(all), 1 + random() % 50);
    Write(store, ids);
    all.insert(all.end(), ids.begin(), ids.end());
  }
  Snapshot snapshot(store);
  const DataFiles files = snapshot.Add(kTable).files;
  for (int count = 1; count < 20; ++count) {
    const std::vector<RowRange> ranges = SplitEvenly(store, files, count);
    EXPECT_LE(ranges.size(), count);
    Ids seen;
    for (const RowRange range : ranges) {
      const Ids ids = Read(store, files, range);
      EXPECT_THAT(ids.size(), testing::AllOf(testing::Gt(0), testing::Le(all.size() / count + 75)));
      seen.insert(seen.end(), ids.begin(), ids.end());
    }
    EXPECT_EQ(seen, all);
  }
}

TEST_F(StoreTest, StreamsThatSplitAndResumeGiveEachSelectedRowOnce) {
  Store store(folder);
  for (int file = 0; file < 12; ++file) Write(store, Sequence(file * 40, 40));
  std::mt19937 random(3);
  for (const std::string restriction : {"", "id >= 100"}) {
    std::vector<std::pair<std::string, std::int64_t>> work;
    v1::CreateReadSessionRequest request;
    request.set_parent("projects/local");
    request.set_max_stream_count(2);
    v1::ReadSession& wanted = *request.mutable_read_session();
    wanted.set_table("projects/local/datasets/shop/tables/orders");
    wanted.set_data_format(v1::ARROW);
    wanted.mutable_read_options()->set_row_restriction(restriction);
    const v1::ReadSession session = CreateReadSession(store, request);
    for (const v1::ReadStream& stream : session.streams()) work.emplace_back(stream.name(), 0);
    Ids seen;
    int splits = 0;
    while (!work.empty()) {
      auto [name, offset] = work.back();
      work.pop_back();
      StreamRows stream(store, name, offset);
      while (const std::optional<RowBatch> rows = stream.Next()) {
        for (std::int64_t row = 0; row < rows->size(); ++row, ++offset) {
          seen.push_back(rows->column(0).Fixed<std::int64_t>(row));
        }
        if (const auto rest = stream.TrySplit(random() % 100 / 100.0)) {
          work.emplace_back(*rest, 0);
          ++splits;
        }
        if (random() % 3 > 0) continue;
        work.emplace_back(stream.name(), offset);
        break;
      }
    }
    std::ranges::sort(seen);
    EXPECT_EQ(seen, restriction.empty() ? Sequence(0, 480) : Sequence(100, 380));
    EXPECT_GT(splits, 1);
  }
}

TEST_F(StoreTest, AppendsAndFlushesMatchAListAndAreCompacted) {
  Store store(folder);
  Write(store, {});
  std::optional<WriteStreams> streams(store);
  const StreamName name{kTable, streams->Create(kTable, StreamType::kBuffered).stream.id};
  std::mt19937 random(3);
  std::int64_t appended = 0;
  std::int64_t visible = 0;
  for (int step = 0; step < 200; ++step) {
    const Ids ids = Sequence(appended, 1 + random() % 9);
    ASSERT_EQ(streams->Append(streams->Get(name), appended, {{BatchOf(ids)}}), appended);
    appended += std::ssize(ids);
    if (random() % 3 != 0) continue;
    const std::int64_t offset = std::max<std::int64_t>(appended - 1 - random() % 20, 0);
    if (offset < visible) {
      EXPECT_THROW(streams->Flush(name, offset), StreamError);
    } else {
      streams->Flush(name, offset);
      visible = offset + 1;
    }
    ASSERT_EQ(Read(store), Sequence(0, visible));
  }
  streams.reset();  // waits for compaction
  EXPECT_LT(DataFileCount(), 50);
}

TEST_F(StoreTest, CompactionLosesNothingToConcurrentAppends) {
  {
    Store store(folder);
    Write(store, {});
  }
  std::vector<pid_t> children;
  for (const std::int64_t first : {0, 60, 120}) {
    children.push_back(Spawn([&] {
      Store store(folder);
      WriteStreams streams(store);
      const auto state = streams.Get({kTable, std::string(kDefaultStream)});
      for (const std::int64_t id : Sequence(first, 60))
        streams.Append(state, {}, {{BatchOf({id})}});
    }));
  }
  for (const pid_t child : children) EXPECT_EQ(Wait(child), 0);
  Store store(folder);
  EXPECT_THAT(Read(store), testing::UnorderedElementsAreArray(Sequence(0, 180)));
  EXPECT_LT(DataFileCount(), 50);
}

TEST_F(StoreTest, ARewriteKeepsRowsAppendedMeanwhileEvenIfTheyWereCompacted) {
  Store store(folder);
  Write(store, {1, 2});
  Snapshot snapshot(store);
  const Snapshot::Entry read = snapshot.Add(kTable);
  {
    WriteStreams streams(store);
    const auto state = streams.Get({kTable, std::string(kDefaultStream)});
    for (const std::int64_t id : Sequence(10, 40)) streams.Append(state, {}, {{BatchOf({id})}});
  }
  ASSERT_GT(snapshot.Add(kTable).files.front().rows, 2);

  NewFiles replacement(store);
  replacement.Write(BatchOf({9}));
  ASSERT_TRUE(Rewrite(store, read, replacement.Seal(), &Transaction::Commit));
  replacement.Keep();
  EXPECT_EQ(Read(store), Sequence(9, 41));
  EXPECT_FALSE(Rewrite(store, read, {}, &Transaction::Commit));
  EXPECT_EQ(Read(store), Sequence(9, 41));
}

TEST_F(StoreTest, UpsertsAndDeletesMatchAMapWheneverTheyAreApplied) {
  Store store(folder);
  Write(store, {}, {.table = kTable, .traits = {.primary_key = {"id"}}});
  WriteStreams streams(store);
  const auto state = streams.Get({kTable, std::string(kDefaultStream)});
  std::mt19937 random(4);
  std::map<std::int64_t, std::pair<unsigned, bool>> model;  // the sequence, and if it is present
  for (int step = 0; step < 60; ++step) {
    RowBatchBuilder changes(ChangeSchema(*IdSchema()));
    for (int row = 0; row < 8; ++row) {
      const std::int64_t id = random() % 40;
      const unsigned sequence = step + random() % 20;
      const bool present = random() % 3 != 0;
      changes.column(0).AppendFixed(id);
      changes.column(1).AppendText(present ? "UPSERT" : "DELETE");
      changes.column(2).AppendText(fmt::format("{:x}/{:X}", sequence / 20, sequence % 20));
      changes.KeepRows();
      if (sequence >= model[id].first) model[id] = {sequence, present};
    }
    streams.Append(state, {}, {{changes.Finish()}});
    if (random() % 4 != 0) continue;
    Ids expected;
    for (const auto& [id, mark] : model) {
      if (mark.second) expected.push_back(id);
    }
    ASSERT_THAT(Read(store), testing::UnorderedElementsAreArray(expected));
  }
}

}  // namespace
}  // namespace joist::warehouse
