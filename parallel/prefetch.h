#pragma once

#include <cstddef>
#include <cstdint>

namespace stowage::parallel {

// Asks for memory that will be read soon. Any address will do, null too.
[[gnu::always_inline]] inline void prefetch_bytes(const void* start, std::size_t size) {
  constexpr std::size_t kLineBytes = 64;
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  for (std::size_t offset = 0; offset < size; offset += kLineBytes) {
    __builtin_prefetch(reinterpret_cast<const void*>(address + offset));
  }
}

template <class T>
[[gnu::always_inline]] inline void prefetch(const T& object) {
  prefetch_bytes(&object, sizeof object);
}

}  // namespace stowage::parallel
