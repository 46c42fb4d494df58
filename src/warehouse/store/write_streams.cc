#include "warehouse/store/write_streams.h"

#include <exception>

#include "values/random_id.h"
#include "warehouse/store/compaction.h"
#include "warehouse/store/new_files.h"
#include "warehouse/store/scan.h"
#include "warehouse/store/table_write.h"

namespace joist::warehouse {
namespace {

using Kind = StreamError::Kind;
using State = WriteStreams::State;

// A PENDING stream's lifetime counts from its creation, and the others' from their last use.
std::int64_t LifetimeOf(StreamType type) {
  return type == StreamType::kPending ? kDay : type == StreamType::kBuffered ? 7 * kDay : 3 * kDay;
}

State Load(Transaction& transaction, const StreamName& name) {
  Table table = transaction.GetTable(name.table);
  if (name.id == kDefaultStream) {
    return {table, {.id = name.id, .table_id = table.id, .created = table.created}};
  }
  const std::optional<WriteStream> stream = transaction.FindStream(name.id);
  if (!stream || stream->table_id != table.id) {
    throw StreamError(Kind::kNotFound, name, "Stream is not found.");
  }
  return {table, *stream};
}

void CheckAppend(const StreamName& name, bool finalized, std::int64_t rows,
                 std::optional<std::int64_t> offset) {
  if (finalized) {
    throw StreamError(Kind::kFinalized, name, "Stream has been finalized and cannot be appended.");
  }
  if (!offset) return;
  if (name.id == kDefaultStream) throw Invalid("An offset cannot be given on the default stream");
  if (*offset < 0) throw Invalid("An offset cannot be negative");
  if (*offset == rows) return;
  const bool within = *offset < rows;
  throw StreamError(within ? Kind::kOffsetExists : Kind::kOffsetOutOfRange, name,
                    std::string("The offset is ") + (within ? "within" : "beyond") +
                        " stream, expected offset " + std::to_string(rows) + ", received " +
                        std::to_string(*offset));
}

void CheckWriter(const StreamName& name, const WriteStream& stream, const std::string& process) {
  if (stream.process.empty() || stream.process == process) return;
  throw StreamError(Kind::kWrongState, name, "Another process is appending to this stream.");
}

// A truncation may have given the table another schema since the rows were converted.
void CheckFit(const Schema& rows, const Table& table) {
  if (const std::string why = ExplainMisfit(rows, *table.schema); !why.empty()) {
    throw SchemaMismatch(table.name, why);
  }
}

void Reveal(const Store& store, Transaction& transaction, Table& table, const DataFiles& files) {
  for (const DataFile& file : files) {
    CheckFit(*OpenParquet(store.PathOf(file), file.name).schema(), table);
  }
  transaction.AddFiles(table.id, files);
  transaction.SaveTable(table);
}

// Rewrites a file as two, of which the first has `rows` rows.
const DataFiles& SplitFile(const Store& store, const DataFile& file, std::int64_t rows,
                           NewFiles& halves) {
  const SchemaPtr schema = OpenParquet(store.PathOf(file), file.name).schema();
  for (const RowRange half : {RowRange{.end = rows}, RowRange{.begin = rows}}) {
    Scan(store, {file}, schema, half, [&](const RowBatch& batch) {
      halves.Write(batch);
      return true;
    });
    halves.EndFile();
  }
  return halves.Seal();
}

}  // namespace

std::string StreamName::ToString() const {
  return "projects/" + table.project + "/datasets/" + table.dataset + "/tables/" + table.table +
         "/streams/" + id;
}

struct WriteStreams::Pending {
  Pending(Store& store, std::int64_t expires) : files(store), expires(expires) {}

  // Acknowledged rows are lost with a file that fails, so the stream never works again.
  void Touch(const std::function<void()>& action) {
    if (failure) std::rethrow_exception(failure);
    try {
      action();
    } catch (...) {
      failure = std::current_exception();
      files.Discard();
      throw;
    }
  }

  std::mutex mutex;
  NewFiles files;
  const std::int64_t expires;
  std::int64_t rows = 0;
  bool finalized = false;
  std::exception_ptr failure;
};

State WriteStreams::Create(const TableName& table, StreamType type) {
  {
    const std::lock_guard lock(mutex_);
    std::erase_if(pending_, [now = Now()](const auto& p) { return p.second->expires <= now; });
  }
  Transaction transaction = store_.Begin(Access::kWrite);
  State state{.table = transaction.GetTable(table)};
  state.stream = {.id = RandomId(), .table_id = state.table.id, .type = type, .created = Now()};
  state.stream.expires = state.stream.created + LifetimeOf(type);
  transaction.SaveStream(state.stream);
  transaction.Commit();
  return state;
}

State WriteStreams::Get(const StreamName& name) {
  Transaction transaction = store_.Begin(Access::kRead);
  return Load(transaction, name);
}

std::int64_t WriteStreams::Append(const State& state, std::optional<std::int64_t> offset,
                                  const RowBatch& rows) {
  const StreamName name{state.table.name, state.stream.id};
  if (state.stream.type != StreamType::kPending) {
    CheckAppend(name, state.stream.finalized, state.stream.rows, offset);
    return AppendDurably(name, offset, rows);
  }
  const std::shared_ptr<Pending> pending = ClaimPending(name);
  const std::lock_guard lock(pending->mutex);
  CheckAppend(name, pending->finalized, pending->rows, offset);
  pending->Touch([&] { pending->files.Write(rows); });
  return std::exchange(pending->rows, pending->rows + rows.size());
}

std::int64_t WriteStreams::AppendDurably(const StreamName& name, std::optional<std::int64_t> offset,
                                         const RowBatch& rows) {
  NewFiles written(store_);
  written.Write(rows);
  const DataFiles files = written.Seal();

  Transaction transaction = store_.Begin(Access::kWrite);
  auto [table, stream] = Load(transaction, name);
  CheckAppend(name, stream.finalized, stream.rows, offset);
  CheckFit(*rows.schema(), table);
  const bool visible = stream.type != StreamType::kBuffered;
  transaction.AddFiles(visible ? table.id : stream.id, files);
  if (visible) transaction.SaveTable(table);
  const std::int64_t first = std::exchange(stream.rows, stream.rows + rows.size());
  stream.expires = Now() + LifetimeOf(stream.type);
  if (stream.type != StreamType::kDefault) transaction.SaveStream(stream);
  transaction.Commit();
  written.Keep();

  if (visible) CompactTail(store_, name.table);
  return first;
}

std::shared_ptr<WriteStreams::Pending> WriteStreams::FindPending(const std::string& id) {
  const std::lock_guard lock(mutex_);
  const auto found = pending_.find(id);
  return found == pending_.end() ? nullptr : found->second;
}

std::shared_ptr<WriteStreams::Pending> WriteStreams::ClaimPending(const StreamName& name) {
  const std::lock_guard lock(mutex_);
  if (const auto found = pending_.find(name.id); found != pending_.end()) return found->second;
  Transaction transaction = store_.Begin(Access::kWrite);
  WriteStream stream = Load(transaction, name).stream;
  CheckAppend(name, stream.finalized, 0, std::nullopt);
  CheckWriter(name, stream, store_.process());
  stream.process = store_.process();
  transaction.SaveStream(stream);
  transaction.Commit();
  return pending_[name.id] = std::make_shared<Pending>(store_, stream.expires);
}

void WriteStreams::Pause(const std::string& id) noexcept {
  const std::shared_ptr<Pending> pending = FindPending(id);
  if (!pending) return;
  const std::lock_guard lock(pending->mutex);
  try {
    pending->Touch([&] { pending->files.EndFile(); });
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): Finalize reports it
  }
}

std::int64_t WriteStreams::Finalize(const StreamName& name) {
  if (name.id == kDefaultStream) {
    throw StreamError(Kind::kWrongType, name, "The default stream cannot be finalized.");
  }
  const WriteStream before = Get(name).stream;
  if (before.finalized) return before.rows;
  std::shared_ptr<Pending> pending;
  std::unique_lock<std::mutex> no_appends;
  DataFiles files;
  if (before.type == StreamType::kPending) {
    pending = ClaimPending(name);
    no_appends = std::unique_lock(pending->mutex);
    pending->Touch([&] { files = pending->files.Seal(); });
  }

  Transaction transaction = store_.Begin(Access::kWrite);
  WriteStream stream = Load(transaction, name).stream;
  transaction.AddFiles(stream.id, files);
  stream.rows += TotalRows(files);
  stream.finalized = true;
  stream.process.clear();
  transaction.SaveStream(stream);
  transaction.Commit();

  if (pending) {
    pending->files.Keep();
    pending->finalized = true;
    const std::lock_guard lock(mutex_);
    pending_.erase(name.id);
  }
  return stream.rows;
}

void WriteStreams::Flush(const StreamName& name, std::int64_t offset) {
  const WriteStream stream = Get(name).stream;
  if (stream.type != StreamType::kBuffered) {
    throw StreamError(Kind::kWrongType, name, "Only a BUFFERED stream can be flushed.");
  }
  if (offset < 0 || offset >= stream.rows) {
    throw StreamError(Kind::kOffsetOutOfRange, name,
                      "Offset " + std::to_string(offset) + " is beyond the end of the stream.");
  }
  while (!TryFlush(name, offset + 1)) {
  }
  store_.CollectGarbage();
  CompactTail(store_, name.table);
}

// False if another flush got in between, and so has made progress.
bool WriteStreams::TryFlush(const StreamName& name, std::int64_t end) {
  State before;
  DataFiles buffered;
  {
    Transaction transaction = store_.Begin(Access::kRead);
    before = Load(transaction, name);
    buffered = transaction.FilesOf(name.id);
  }
  std::int64_t wanted = end - before.stream.flushed_rows;
  if (wanted <= 0) return true;
  DataFiles flushed;
  auto next = buffered.begin();
  for (; next != buffered.end() && next->rows <= wanted; wanted -= next++->rows) {
    flushed.push_back(*next);
  }
  NewFiles halves(store_);
  DataFiles kept;
  if (wanted > 0) {  // the offset falls inside a file
    try {
      const DataFiles& split = SplitFile(store_, *next, wanted, halves);
      flushed.push_back(split.at(0));
      kept.push_back(split.at(1));
    } catch (const Error&) {  // the other flush may have removed it
      if (Get(name).stream.flushed_rows == before.stream.flushed_rows) throw;
      return false;
    }
  }

  Transaction transaction = store_.Begin(Access::kWrite);
  auto [table, stream] = Load(transaction, name);
  if (stream.flushed_rows != before.stream.flushed_rows) return false;
  buffered = transaction.FilesOf(name.id);  // with those appended meanwhile
  kept.insert(kept.end(), buffered.begin() + std::ssize(flushed), buffered.end());
  Reveal(store_, transaction, table, flushed);
  transaction.RemoveFiles(stream.id);
  transaction.AddFiles(stream.id, kept);
  stream.flushed_rows = end;
  stream.expires = Now() + LifetimeOf(stream.type);
  transaction.SaveStream(stream);
  transaction.Commit();
  halves.Keep();
  return true;
}

std::vector<StreamError> WriteStreams::Commit(const TableName& table_name,
                                              const std::vector<StreamName>& names) {
  Transaction transaction = store_.Begin(Access::kWrite);
  Table table = transaction.GetTable(table_name);
  std::vector<StreamError> errors;
  for (const StreamName& name : names) {
    std::optional<WriteStream> stream = transaction.FindStream(name.id);
    if (!stream || stream->table_id != table.id || name.table != table_name) {
      errors.emplace_back(Kind::kNotFound, name, "Stream is not found.");
    } else if (stream->type != StreamType::kPending) {
      errors.emplace_back(Kind::kWrongType, name, "Only a PENDING stream can be committed.");
    } else if (stream->committed) {
      errors.emplace_back(Kind::kAlreadyCommitted, name, "Stream is already committed.");
    } else if (!stream->finalized) {
      errors.emplace_back(Kind::kWrongState, name, "Stream is not finalized.");
    } else {
      Reveal(store_, transaction, table, transaction.FilesOf(stream->id));
      transaction.RemoveFiles(stream->id);
      stream->committed = Now();
      stream->expires = *stream->committed + LifetimeOf(StreamType::kCommitted);
      transaction.SaveStream(*stream);
    }
  }
  if (errors.empty()) transaction.Commit();
  return errors;
}

}  // namespace joist::warehouse
