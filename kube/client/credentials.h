#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>

#include "kube/client/kubeconfig.h"

namespace stowage::kube {

// What one request presents.
struct Identity {
  std::string authorization;  // The header's value, or empty.
  std::string certificate;    // These two are PEM from an exec plugin, or empty.
  std::string key;
  std::chrono::system_clock::time_point expiry = std::chrono::system_clock::time_point::max();
};

// Keeps the identity of a connection fresh. Any number of threads may share it.
class Credentials {
 public:
  explicit Credentials(Connection connection) : connection_(std::move(connection)) {}

  const Connection& connection() const { return connection_; }

  // Reads the token file or runs the plugin if that is due. Throws std::runtime_error.
  std::shared_ptr<const Identity> identity();
  // The server has refused this identity. Returns whether the next one may differ.
  bool refuse(const std::shared_ptr<const Identity>& refused);

 private:
  Identity fetch() const;

  const Connection connection_;
  std::mutex mutex_;
  std::shared_ptr<const Identity> identity_;
  std::string failure_;
  std::chrono::steady_clock::time_point next_fetch_;
};

}  // namespace stowage::kube
