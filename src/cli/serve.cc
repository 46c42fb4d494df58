#include "entry/serve.h"

#include "cli/command.h"
#include "io/bigquery/connection.h"

namespace joist::cli {
namespace {

int GetPort(Options& flags, const std::string& name, int fallback, const std::string& service) {
  const int port =
      flags.Get<int>(name, fallback, "the port of " + service + "; 0 picks a free one");
  if (port < 0 || port > 65535) throw UsageError("--" + name + " must be from 0 to 65535");
  return port;
}

}  // namespace

void Serve(const Call& call) {
  ServeOptions options{.folder = bigquery::WarehouseFolder(call.flags())};
  options.port = GetPort(call.flags(), "port", options.port, "the REST API");
  options.grpc_port = GetPort(call.flags(), "grpc_port", options.grpc_port, "the Storage APIs");
  call.ExpectOnly(0);
  ServeWarehouse(options);
}

}  // namespace joist::cli
