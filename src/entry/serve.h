#pragma once

#include <filesystem>

namespace joist {

struct ServeOptions {
  std::filesystem::path folder;
  int port = 9050;  ///< 0 picks a free one
  int grpc_port = 9060;
};

/// Serves a warehouse folder on loopback until SIGINT or SIGTERM. Once it is ready, it prints
/// `REST: http://127.0.0.1:PORT` and `gRPC: 127.0.0.1:PORT` on standard output. Throws Error.
void ServeWarehouse(const ServeOptions& options);

}  // namespace joist
