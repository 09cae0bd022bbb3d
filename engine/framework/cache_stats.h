#pragma once

#include <cstddef>
#include <cstdint>

namespace stowage::engine {

struct CacheStats {
  std::uint64_t hits = 0;       // The column was current.
  std::uint64_t catch_ups = 0;  // It was resident, and only the changed nodes were worked out again.
  std::uint64_t misses = 0;
  std::uint64_t evictions = 0;
  std::size_t bytes = 0;
};

}  // namespace stowage::engine
