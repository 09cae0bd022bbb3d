#pragma once

#include <algorithm>
#include <chrono>
#include <optional>

namespace stowage::api {

// A timeout that is not positive sets none.
inline std::optional<std::chrono::steady_clock::time_point> deadline_after(double seconds) {
  constexpr double kLongest = 1e9;  // More would overflow the clock.
  if (!(seconds > 0)) return std::nullopt;
  const std::chrono::duration<double> timeout(std::min(seconds, kLongest));
  return std::chrono::steady_clock::now() + std::chrono::duration_cast<std::chrono::nanoseconds>(timeout);
}

}  // namespace stowage::api
