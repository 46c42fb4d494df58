#include "warehouse/server.h"

#include <functional>
#include <mutex>
#include <optional>

#include "joist/values/error.h"
#include "warehouse/grpc/storage_server.h"
#include "warehouse/rest/api.h"

namespace joist::warehouse {
namespace fs = std::filesystem;
namespace {

int CheckPort(int port) {
  if (port >= 0 && port <= 65535) return port;
  throw UsageError("a port is a number from 0 to 65535, not " + std::to_string(port));
}

}  // namespace

struct EmbeddedServer::Parts {
  explicit Parts(const fs::path& folder)
      : store(folder),
        sockets(store.CreateSocketFolder()),
        api(store, /*embedded=*/true),
        http(sockets / kRestSocketName, std::bind_front(&RestApi::Handle, &api)) {}

  Store store;
  fs::path sockets;
  RestApi api;
  HttpServer http;
  std::mutex mutex;
  std::optional<StorageServer> storage;
};

EmbeddedServer::EmbeddedServer(const fs::path& folder) : parts_(std::make_unique<Parts>(folder)) {}

EmbeddedServer::~EmbeddedServer() { parts_->api.StopJobs(); }

fs::path EmbeddedServer::RestSocket() const { return parts_->sockets / kRestSocketName; }

fs::path EmbeddedServer::GrpcSocket() {
  fs::path socket = parts_->sockets / kGrpcSocketName;
  const std::lock_guard lock(parts_->mutex);
  if (!parts_->storage) parts_->storage.emplace(parts_->store, socket);
  return socket;
}

fs::path EmbeddedServer::StagingFolder() const { return parts_->store.StagingFolder(); }

struct StandaloneServer::Parts {
  Parts(const fs::path& folder, int rest_port, int grpc_port)
      : store(folder),
        api(store, /*embedded=*/false),
        http(rest_port, std::bind_front(&RestApi::Handle, &api)),
        storage(store, grpc_port) {}

  Store store;
  RestApi api;
  HttpServer http;
  StorageServer storage;
};

StandaloneServer::StandaloneServer(const fs::path& folder, int rest_port, int grpc_port)
    : parts_(std::make_unique<Parts>(folder, CheckPort(rest_port), CheckPort(grpc_port))) {}

StandaloneServer::~StandaloneServer() { parts_->api.StopJobs(); }

int StandaloneServer::rest_port() const { return parts_->http.port(); }
int StandaloneServer::grpc_port() const { return parts_->storage.port(); }

}  // namespace joist::warehouse
