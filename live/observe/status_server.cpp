#include "live/observe/status_server.h"

#include <absl/strings/numbers.h>
#include <httplib.h>

#include <stdexcept>
#include <thread>

namespace stowage::live {
namespace {

httplib::Server::Handler probe_handler(std::function<bool()> passes, const char* failure) {
  return [passes = std::move(passes), failure](const httplib::Request&, httplib::Response& response) {
    const bool passed = passes();
    response.status = passed ? 200 : 503;
    response.set_content(passed ? "ok" : failure, "text/plain");
  };
}

// The port, or -1.
int bind_status_server(httplib::Server& server, const std::string& host, int port) {
  if (port == 0) return server.bind_to_any_port(host);
  return server.bind_to_port(host, port) ? port : -1;
}

}  // namespace

struct StatusServer::State {
  httplib::Server server;
  int port = 0;
  std::thread thread;
};

StatusServer::StatusServer(const std::string& address, const Sources& sources)
    : state_(std::make_unique<State>()) {
  const std::size_t colon = address.rfind(':');
  int port = 0;
  if (colon == std::string::npos || !absl::SimpleAtoi(address.substr(colon + 1), &port) || port < 0 ||
      port > 65535)
    throw std::runtime_error("--listen: give an address such as 127.0.0.1:10251 or :10251");
  std::string host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);

  httplib::Server& server = state_->server;
  server.new_task_queue = [] { return new httplib::ThreadPool(4); };
  server.set_keep_alive_max_count(1);  // An idle connection would hold one of the few threads.
  server.set_keep_alive_timeout(2);
  server.set_payload_max_length(0);
  // The default is SO_REUSEPORT, under which two replicas would answer for each other.
  server.set_socket_options([](socket_t socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  });
  server.Get("/(healthz|livez)", probe_handler(sources.is_alive, "the scheduling loop is stuck"));
  server.Get("/readyz", probe_handler(sources.is_ready, "not ready"));
  server.Get("/metrics", [metrics = sources.metrics](const httplib::Request&, httplib::Response& response) {
    response.set_content(metrics(), "text/plain; version=0.0.4; charset=utf-8");
  });

  state_->port = bind_status_server(server, host.empty() ? "::" : host, port);
  if (state_->port < 0 && host.empty()) state_->port = bind_status_server(server, "0.0.0.0", port);
  if (state_->port < 0) throw std::runtime_error("--listen: cannot listen on " + address);
  state_->thread = std::thread([&server] { server.listen_after_bind(); });
  while (!server.is_running()) std::this_thread::yield();  // Until then, stop() would do nothing.
}

StatusServer::~StatusServer() {
  state_->server.stop();
  state_->thread.join();
}

int StatusServer::port() const { return state_->port; }

}  // namespace stowage::live
