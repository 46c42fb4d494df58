#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "warehouse/server_options.h"

// The local warehouse: BigQuery's REST v2 and Storage gRPC APIs over a folder, which is created if
// need be. Any number of servers, in any processes, may share a folder. Constructors throw Error;
// destructors cancel what is running and wait for it.
namespace joist::warehouse {

class Store;

/// A server for this process alone, on Unix sockets that only its user can open. Thread-safe.
class EmbeddedServer {
 public:
  explicit EmbeddedServer(const ServerOptions& options);
  ~EmbeddedServer();

  /// Speaks plain HTTP, with paths as at bigquery.googleapis.com and any Host.
  std::filesystem::path RestSocket() const;

  /// Speaks plain gRPC. The first call starts that service, which a file load never needs.
  std::filesystem::path GrpcSocket();

  /// Stands in for a bucket: a job may name files in and below it as `file://` followed by
  /// their absolute path, unescaped. The job leaves them in place, and they must not change once
  /// it has started. Parquet files there are adopted without a check of their values. The folder
  /// is removed with the server, or by the next one if this process is killed.
  std::filesystem::path StagingFolder() const;

  /// For reads in this process, which meet none of the faults that the sockets are given.
  Store& store();

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

/// A server for any client, on TCP.
class StandaloneServer {
 public:
  /// A port that is taken is an error.
  StandaloneServer(const ServerOptions& options, const Listening& listening);
  ~StandaloneServer();

  // Each is `HOST:PORT`.
  std::string rest_address() const;
  std::string grpc_address() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace joist::warehouse
