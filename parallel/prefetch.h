#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

// Asks for memory that will be read soon. Any address will do, null too.
namespace stowage::parallel {

inline constexpr std::size_t kLineBytes = 64;

// Use this, not the builtin: GCC drops the calls of a function that has no other effect than that.
[[gnu::always_inline]] inline void prefetch_line(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

[[gnu::always_inline]] inline void prefetch_bytes(const void* start, std::size_t size) {
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  for (std::size_t offset = 0; offset < size; offset += kLineBytes) {
    prefetch_line(reinterpret_cast<const void*>(address + offset));
  }
  if (size != 0) prefetch_line(reinterpret_cast<const void*>(address + size - 1));
}

template <class T>
[[gnu::always_inline]] inline void prefetch(const T& object) {
  prefetch_bytes(&object, sizeof object);
}

template <class Range>
[[gnu::always_inline]] inline void prefetch_items(const Range& items) {
  prefetch_bytes(items.data(), items.size() * sizeof *items.data());
}

// For an Abseil table. Unless its prefetch() is inlined first, GCC drops that call too.
template <class Table, class Key>
[[gnu::flatten]] void prefetch_entry(const Table& table, const Key& key) {
  table.prefetch(key);
  asm volatile("");
}

// Takes each index below `count` through the steps, with each step `lead` indices ahead of the next.
// A step can then read what the one before has fetched, and the last does the work.
template <class... Steps>
[[gnu::always_inline]] inline void pipeline(std::size_t count, std::size_t lead, Steps&&... steps) {
  lead = std::min(lead, count);
  for (std::size_t front = 0; front < count + lead * (sizeof...(steps) - 1); ++front) {
    std::size_t index = front;  // Wraps around while a step has yet to start.
    ((index < count ? steps(index) : void(), index -= lead), ...);
  }
}

}  // namespace stowage::parallel
