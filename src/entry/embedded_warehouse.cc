// Joins the connector to the warehouse, which know nothing of each other.
#include <map>
#include <mutex>

#include "io/bigquery/local_warehouse.h"
#include "warehouse/server.h"

namespace joist::bigquery {
namespace fs = std::filesystem;
namespace {

class EmbeddedWarehouse final : public LocalWarehouse {
 public:
  explicit EmbeddedWarehouse(const fs::path& folder) : server_(folder) {}

  std::string RestSocket() override { return server_.RestSocket(); }
  std::string GrpcTarget() override { return "unix:" + server_.GrpcSocket().string(); }
  fs::path StagingFolder() override { return server_.StagingFolder(); }

 private:
  warehouse::EmbeddedServer server_;
};

}  // namespace

std::shared_ptr<LocalWarehouse> OpenLocalWarehouse(const fs::path& folder) {
  static std::mutex mutex;
  static std::map<fs::path, std::weak_ptr<LocalWarehouse>> running;
  const std::lock_guard lock(mutex);
  std::weak_ptr<LocalWarehouse>& entry = running[fs::weakly_canonical(fs::absolute(folder)) / ""];
  std::shared_ptr<LocalWarehouse> warehouse = entry.lock();
  if (!warehouse) entry = warehouse = std::make_shared<EmbeddedWarehouse>(folder);
  return warehouse;
}

}  // namespace joist::bigquery
