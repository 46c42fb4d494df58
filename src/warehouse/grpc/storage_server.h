#pragma once

#include <filesystem>
#include <memory>

#include "warehouse/store/store.h"

namespace joist::warehouse {

/// Serves the Storage Read and Write APIs from construction to destruction. Constructors throw
/// Error.
class StorageServer {
 public:
  StorageServer(Store& store, const std::filesystem::path& socket);
  /// On 127.0.0.1. Port 0 picks a free one.
  StorageServer(Store& store, int port);
  ~StorageServer();

  int port() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace joist::warehouse
