#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "cloud/retry.h"

namespace joist::bigquery {

class ReadApi;

/// A busy catalog has been waited for already, and the bad days of `--faults` need no waiting out.
inline constexpr cloud::RetryPolicy kLocalRetry{.attempts = 10,
                                                .first_delay = std::chrono::milliseconds(5),
                                                .longest_delay = std::chrono::milliseconds(1280)};

/// The server behind the project `local`, running in this process until its last owner lets go.
/// Every method may be called from any thread.
class LocalWarehouse {
 public:
  virtual ~LocalWarehouse() = default;

  /// The Unix socket that answers BigQuery's REST API, as curl's CURLOPT_UNIX_SOCKET_PATH takes it.
  virtual std::string RestSocket() = 0;

  /// The gRPC target of the Storage APIs. Few runs ask, so gRPC may start on the first call.
  virtual std::string GrpcTarget() = 0;

  /// The Storage Read API without gRPC: the calling thread reads the rows, and nothing copies them.
  virtual const ReadApi& Reads() = 0;

  /// An absolute folder that stands in for Cloud Storage. A load job names files beneath it as
  /// `file://` URIs, unescaped, and the warehouse syncs and adopts them.
  virtual std::filesystem::path StagingFolder() = 0;
};

struct LocalWarehouseOptions {
  std::filesystem::path folder;
  std::string gcs_endpoint;  ///< of the emulator that `gs://` URIs in its jobs name, or empty
  std::optional<std::int64_t> fault_seed;

  auto operator<=>(const LocalWarehouseOptions&) const = default;
};

/// Starts a warehouse, or shares the one that this process already runs with the same options.
/// The entry layer defines this, so that the connector knows the warehouse only by its APIs.
std::shared_ptr<LocalWarehouse> OpenLocalWarehouse(const LocalWarehouseOptions& options);

}  // namespace joist::bigquery
