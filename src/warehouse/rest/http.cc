// The only file that includes cpp-httplib, which is slow to compile.
#include "warehouse/rest/http.h"

#include <arrow/util/compression.h>
#include <httplib.h>

#include <cstring>
#include <limits>
#include <optional>

#include "values/arrow_bridge.h"
#include "warehouse/api_error.h"
#include "warehouse/thread_pool.h"

namespace joist::warehouse {
namespace {

constexpr const char* kHangUp = "X-Hang-Up";  // marks a response that is never sent
constexpr std::size_t kMaxConnections = 512;  // each has a thread; more wait their turn
constexpr int kIdleSeconds = 120;

// The library's own pool starts its threads in advance, and can leave a connection waiting behind
// an idle one.
class Connections final : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> serve) override {
    pool_->Submit(std::move(serve));
    return true;
  }
  void shutdown() override { pool_.reset(); }

 private:
  std::optional<ThreadPool> pool_{kMaxConnections};
};

// After a failure the rest of the body is read and dropped, so that the client hears the error.
void ReadBody(const httplib::ContentReader& reader,
              const std::function<void(std::string_view)>& consume) {
  std::exception_ptr failure;
  const bool whole = reader([&](const char* data, std::size_t size) {
    try {
      if (!failure) consume({data, size});
    } catch (...) {
      failure = std::current_exception();
    }
    return true;
  });
  if (failure) std::rethrow_exception(failure);
  if (!whole) throw Invalid("The request's body is incomplete");
}

// Google's Java client packs every body. The library is not told: built with zlib, it would take a
// gzip stream that is cut short, and would pack every reply too.
void ReadGzipBody(httplib::Request& request, const httplib::ContentReader& reader,
                  const std::function<void(std::string_view)>& consume) {
  request.headers.erase("Content-Encoding");
  const auto codec = Unwrap(arrow::util::Codec::Create(arrow::Compression::GZIP));
  const auto gunzip = Unwrap(codec->MakeDecompressor());
  std::string piece(1 << 16, '\0');
  ReadBody(reader, [&](std::string_view packed) {
    // A piece that was filled may have more behind it.
    for (bool is_full = false; is_full || !packed.empty();) {
      const auto step = gunzip->Decompress(
          std::ssize(packed), reinterpret_cast<const std::uint8_t*>(packed.data()),
          std::ssize(piece), reinterpret_cast<std::uint8_t*>(piece.data()));
      if (step.ok()) packed.remove_prefix(step->bytes_read);
      if (!step.ok() || (gunzip->IsFinished() && !packed.empty())) {
        throw Invalid("The request's body is not gzip, as its Content-Encoding says");
      }
      consume(std::string_view(piece).substr(0, step->bytes_written));
      is_full = step->bytes_written == std::ssize(piece);
    }
  });
  if (!gunzip->IsFinished()) throw Invalid("The request's body is incomplete");
}

void Serve(const HttpServer::Handler& handler, const httplib::Request& request,
           const httplib::ContentReader* reader, httplib::Response& response) {
  // Else the library takes the next request for the body of one that states no length.
  auto& amended = const_cast<httplib::Request&>(request);
  amended.body_consumed_ |=
      !request.has_header("Content-Length") && !request.has_header("Transfer-Encoding");
  HttpResponse answer = handler({
      .method = request.method,
      .path = request.path,
      .parameters = {request.params.begin(), request.params.end()},
      .header = [&](const std::string& name) { return request.get_header_value(name); },
      .read_body =
          [&](const std::function<void(std::string_view)>& consume) {
            if (request.is_multipart_form_data()) throw Unsupported("multipart/form-data");
            if (reader == nullptr) return;
            if (request.get_header_value("Content-Encoding") != "gzip")
              return ReadBody(*reader, consume);
            ReadGzipBody(amended, *reader, consume);
          },
  });
  if (answer.hangs_up) return response.set_header(kHangUp, "yes");
  response.status = answer.status;
  for (const auto& [name, value] : answer.headers) response.set_header(name, value);
  if (!answer.json.empty()) {
    response.set_content(std::move(answer.json), "application/json; charset=UTF-8");
  }
}

}  // namespace

class HttpServer::Listener final : public httplib::Server {
 public:
  explicit Listener(HttpServer::Handler handler) : handler_(std::move(handler)) {
    const auto plain = [this](const httplib::Request& request, httplib::Response& response) {
      Serve(handler_, request, nullptr, response);
    };
    const auto with_body = [this](const httplib::Request& request, httplib::Response& response,
                                  const httplib::ContentReader& reader) {
      Serve(handler_, request, &reader, response);
    };
    Get(".*", plain).Delete(".*", plain).Post(".*", plain).Put(".*", plain).Patch(".*", plain);
    Post(".*", with_body).Put(".*", with_body).Patch(".*", with_body);
    set_header_writer([](httplib::Stream& stream, httplib::Headers& headers) -> ssize_t {
      return headers.contains(kHangUp) ? -1 : httplib::detail::write_headers(stream, headers);
    });
    new_task_queue = [] { return new Connections; };
    set_payload_max_length(std::numeric_limits<std::size_t>::max());
    set_keep_alive_max_count(1'000'000).set_keep_alive_timeout(kIdleSeconds);
    set_read_timeout(kIdleSeconds).set_write_timeout(kIdleSeconds);
    // The default, SO_REUSEPORT, would let a second server share a port that is taken.
    set_socket_options([](int socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
    });
  }

  void Start() {
    ::listen(svr_sock_, SOMAXCONN);  // the library's backlog is 5
    thread_ = std::thread([this] { listen_after_bind(); });
  }

  // Unlike stop(), this needs no wait for the thread to have started.
  ~Listener() override {
    if (!thread_.joinable()) return;
    const int socket = svr_sock_.exchange(INVALID_SOCKET);
    ::shutdown(socket, SHUT_RDWR);
    thread_.join();
    close(socket);
  }

 private:
  HttpServer::Handler handler_;
  std::thread thread_;
};

HttpServer::HttpServer(const std::filesystem::path& socket, Handler handler)
    : listener_(std::make_unique<Listener>(std::move(handler))) {
  if (!listener_->set_address_family(AF_UNIX).bind_to_port(socket, 80)) {
    throw Error("cannot listen on " + socket.string() + ": " + std::strerror(errno));
  }
  listener_->Start();
}

HttpServer::HttpServer(const std::string& host, int port, Handler handler)
    : listener_(std::make_unique<Listener>(std::move(handler))), port_(port) {
  listener_->set_tcp_nodelay(true);
  if (port == 0) port_ = listener_->bind_to_any_port(host);
  if (port_ < 0 || (port != 0 && !listener_->bind_to_port(host, port))) {
    throw Error("cannot serve REST on " + host + ", port " + std::to_string(port) + ": " +
                std::strerror(errno));
  }
  listener_->Start();
}

HttpServer::~HttpServer() = default;

}  // namespace joist::warehouse
