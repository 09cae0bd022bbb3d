#pragma once

#include <cstddef>
#include <functional>
#include <memory>

namespace stowage::parallel {

// Runs ranges of work on several threads. One object can serve many callers at once, and calls may nest.
class Workers {
 public:
  // With 0 threads, work runs in the caller's TBB arena, which by default has every core.
  explicit Workers(int threads = 0);
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  int concurrency() const;

  using Shard = std::function<void(std::size_t begin, std::size_t end)>;

  // Calls `shard` on [0, grain), [grain, 2 * grain) and so on up to `count`, in any order.
  //
  // An exception cancels the later shards that have not started. Of several, that of the earliest shard
  // is thrown, so the error does not depend on timing.
  void for_each_shard(std::size_t count, std::size_t grain, const Shard& shard) const;

 private:
  struct Arena;
  std::unique_ptr<Arena> arena_;
};

}  // namespace stowage::parallel
