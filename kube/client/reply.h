#pragma once

#include <chrono>
#include <cstdint>
#include <string>

namespace stowage::kube {

// The API server's own limit on a request, after which it does no more work on it.
inline constexpr std::chrono::seconds kServerRequestLimit{60};

// How a request ended.
struct Reply {
  enum class Delivery : std::uint8_t {
    answered,
    unsent,   // The server never saw it.
    unknown,  // The server may have acted on it, or may yet.
  };

  Delivery delivery = Delivery::answered;
  int status = 0;  // Zero unless it was answered.
  std::string body;
  std::string error;       // Why there is no answer.
  bool withdrawn = false;  // Its sender called it off.
  std::chrono::seconds retry_after{0};

  bool ok() const { return status >= 200 && status < 300; }
  // An API server that fails with 5xx may have stored the change all the same.
  bool is_in_doubt() const { return delivery == Delivery::unknown || status >= 500; }
  // What the API server said of a failure. Empty if there is no answer, or it is not the API server's own.
  std::string message() const;
  // The error, or the status and the server's message.
  std::string describe() const;
};

}  // namespace stowage::kube
