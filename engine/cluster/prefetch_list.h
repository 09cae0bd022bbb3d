#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "parallel/prefetch.h"

namespace stowage::engine {

// The addresses of the cache lines that an attempt at one class of pod reads. Reaching them through plan,
// rule and counter costs a cache miss at each step; from this list they are all fetched at once, while the
// pod before is placed. A stale entry only wastes a fetch. The benchmark `place/production` shows the gain.
class PrefetchList {
 public:
  void restart() {
    lines_.clear();
    lines_.reserve(kMostLines);
  }
  void add_bytes(const void* start, std::size_t size) {
    const auto address = reinterpret_cast<std::uintptr_t>(start);
    const std::uintptr_t first = address - address % parallel::kLineBytes;
    for (std::uintptr_t line = first; line < address + size && size > 0; line += parallel::kLineBytes) {
      if (lines_.size() < kMostLines) lines_.push_back(line);
    }
  }
  template <class T>
  void add(const T& object) {
    add_bytes(&object, sizeof object);
  }
  template <class T, class Member>
  void add_up_to(const T& object, const Member& member) {
    add_bytes(&object, reinterpret_cast<const char*>(&member) - reinterpret_cast<const char*>(&object));
  }
  template <class Range>
  void add_items(const Range& items) {
    add_bytes(items.data(), items.size() * sizeof *items.data());
  }

  void prefetch_itself() const { parallel::prefetch_items(lines_); }
  void prefetch() const {
    for (const std::uintptr_t line : lines_) parallel::prefetch_line(reinterpret_cast<const void*>(line));
  }

 private:
  static constexpr std::size_t kMostLines = 40;
  std::vector<std::uintptr_t> lines_;
};

}  // namespace stowage::engine
