// Joins the connector to the warehouse, which know nothing of each other.
#include <map>
#include <mutex>
#include <utility>

#include "cloud/retry.h"
#include "io/bigquery/client/session_messages.h"
#include "io/bigquery/local_warehouse.h"
#include "joist/values/cancellation.h"
#include "joist/values/conform.h"
#include "warehouse/api_error.h"
#include "warehouse/grpc/stream_rows.h"
#include "warehouse/server.h"

namespace joist::bigquery {
namespace fs = std::filesystem;
namespace {

/// Fails as the same request over gRPC would, and like that waits out a busy catalog.
template <class Call>
auto AsService(const Call& call) {
  return cloud::Retry(kLocalRetry, [&] {
    try {
      return call();
    } catch (const Cancelled&) {
      throw;
    } catch (const std::exception&) {
      const warehouse::ApiError error = warehouse::CurrentError();
      using Kind = cloud::ServiceError::Kind;
      Kind kind = Kind::kPermanent;
      if (error.reason() == warehouse::Reason::kNotFound) kind = Kind::kNotFound;
      if (error.reason() == warehouse::Reason::kBackendError) kind = Kind::kTransient;
      throw cloud::ServiceError(kind, error.what());
    }
  });
}

class EmbeddedStream final : public RowStream {
 public:
  EmbeddedStream(warehouse::Store& store, const std::string& name, std::int64_t offset,
                 SchemaPtr schema)
      : rows_(store, name, offset), offset_(offset), schema_(std::move(schema)) {}

  std::string name() const override { return rows_.name(); }
  std::int64_t offset() const override { return offset_; }
  double progress() const override { return rows_.progress(); }
  std::optional<std::string> TrySplit(double fraction) override { return rows_.TrySplit(fraction); }

  std::optional<RowBatch> Next() override {
    const std::optional<RowBatch> rows = AsService([&] { return rows_.Next(); });
    if (!rows) return std::nullopt;
    if (!std::exchange(is_checked_, true)) CheckFields(rows->schema()->fields);
    offset_ += rows->size();
    return Conform(*rows, schema_, OtherColumns::kIgnore);
  }

 private:
  // Conform would fill a missing field with NULLs.
  void CheckFields(const std::vector<Field>& sent) const {
    for (const Field& field : schema_->fields) {
      const auto index = FindField(sent, field.name);
      CheckSent(index ? std::optional(sent[*index]) : std::nullopt, field);
    }
  }

  warehouse::StreamRows rows_;
  std::int64_t offset_;
  SchemaPtr schema_;
  bool is_checked_ = false;
};

class EmbeddedReads final : public ReadApi {
 public:
  explicit EmbeddedReads(warehouse::Store& store) : store_(store) {}

  ReadSession CreateReadSession(const SessionRequest& request) const override {
    return FromMessage(
        AsService([&] { return warehouse::CreateReadSession(store_, ToMessage(request)); }));
  }

  std::unique_ptr<RowStream> ReadRows(const std::string& stream, std::int64_t offset,
                                      const std::string& /*arrow_schema*/,
                                      const SchemaPtr& schema) const override {
    return AsService(
        [&] { return std::make_unique<EmbeddedStream>(store_, stream, offset, schema); });
  }

 private:
  warehouse::Store& store_;
};

class EmbeddedWarehouse final : public LocalWarehouse {
 public:
  explicit EmbeddedWarehouse(const LocalWarehouseOptions& options)
      : server_({options.folder, options.gcs_endpoint, options.fault_seed}) {}

  std::string RestSocket() override { return server_.RestSocket(); }
  std::string GrpcTarget() override { return "unix:" + server_.GrpcSocket().string(); }
  const ReadApi& Reads() override { return reads_; }
  fs::path StagingFolder() override { return server_.StagingFolder(); }

 private:
  warehouse::EmbeddedServer server_;
  EmbeddedReads reads_{server_.store()};
};

}  // namespace

std::shared_ptr<LocalWarehouse> OpenLocalWarehouse(const LocalWarehouseOptions& options) {
  static std::mutex mutex;
  static std::map<LocalWarehouseOptions, std::weak_ptr<LocalWarehouse>> running;
  const std::lock_guard lock(mutex);
  LocalWarehouseOptions key = options;
  key.folder = fs::weakly_canonical(fs::absolute(options.folder)) / "";
  std::weak_ptr<LocalWarehouse>& entry = running[key];
  std::shared_ptr<LocalWarehouse> warehouse = entry.lock();
  if (!warehouse) entry = warehouse = std::make_shared<EmbeddedWarehouse>(options);
  return warehouse;
}

}  // namespace joist::bigquery
