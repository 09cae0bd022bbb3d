#pragma once

#include <cstddef>
#include <cstdint>

namespace stowage::kube {

inline constexpr std::size_t kMaxObjectBytes = std::size_t{16} << 20;  // After YAML aliases are expanded.
inline constexpr int kMaxNesting = 200;

// The limits on all inputs together. Only tests lower them.
struct Limits {
  std::uint64_t nodes = 1'000'000;
  std::uint64_t pods = 10'000'000;
  std::uint64_t bytes = std::uint64_t{16} << 30;  // After decompression.
};

}  // namespace stowage::kube
