#include "entry/serve.h"

#include <semaphore.h>

#include <csignal>
#include <iostream>

#include "warehouse/server.h"

namespace joist {
namespace {

sem_t stop_requested;

// A second signal ends the process at once.
void RequestStop(int /*signal*/) {
  std::signal(SIGINT, SIG_DFL);
  std::signal(SIGTERM, SIG_DFL);
  sem_post(&stop_requested);
}

}  // namespace

void ServeWarehouse(const ServeOptions& options) {
  sem_init(&stop_requested, 0, 0);
  std::signal(SIGINT, RequestStop);
  std::signal(SIGTERM, RequestStop);
  const warehouse::StandaloneServer server(options.folder, options.port, options.grpc_port);
  std::cout << "REST: http://127.0.0.1:" << server.rest_port() << "\n"
            << "gRPC: 127.0.0.1:" << server.grpc_port() << "\n"
            << std::flush;
  while (sem_wait(&stop_requested) != 0) {
  }
}

}  // namespace joist
