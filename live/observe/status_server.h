#pragma once

#include <functional>
#include <memory>
#include <string>

namespace stowage::live {

// Serves /healthz, /livez, /readyz and /metrics over plain HTTP, on threads of its own.
class StatusServer {
 public:
  struct Sources {
    std::function<bool()> is_alive;
    std::function<bool()> is_ready;
    std::function<std::string()> metrics;
  };

  // `address` is "host:port", or ":port" for every interface. Port 0 takes a free one.
  // Throws std::runtime_error if it cannot listen there.
  StatusServer(const std::string& address, const Sources& sources);
  ~StatusServer();

  int port() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stowage::live
