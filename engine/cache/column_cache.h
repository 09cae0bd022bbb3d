#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <string_view>
#include <utility>
#include <vector>

#include <cassert>
#include "engine/cluster/journal.h"
#include "engine/cluster/key_map.h"
#include "engine/framework/cache_stats.h"

namespace stowage::engine {

// An answer for every node.
class Column {
 public:
  virtual ~Column() = default;
  virtual std::size_t memory_bytes() const = 0;
};

// Keeps columns under their keys, within a memory budget. It knows nothing of what they hold.
//
// slot() and read() may be called from many threads. trim() and clear() may not overlap with anything
// else, nor with a lease.
class ColumnCache {
  static constexpr Version kNoVersion = ~Version{0};

 public:
  // The place of one key. It lasts until clear(), whether or not its column is resident.
  class Slot {
   public:
    bool is_resident() const { return column_ != nullptr; }

   private:
    friend class ColumnCache;
    std::atomic<std::uint64_t> hits_ = 0;
    std::atomic<std::uint64_t> last_use_ = 0;
    std::unique_ptr<Column> column_;
    std::atomic<Version> version_ = kNoVersion;  // Written under the lock, once an update has run to its end.
    std::uint64_t catch_ups_ = 0;
    std::uint64_t misses_ = 0;
    std::size_t bytes_ = 0;
    std::shared_mutex mutex_;
  };

  // A column that no other thread changes while this lasts.
  template <class T>
  class Lease {
   public:
    Lease() = default;
    const T& operator*() const { return *column_; }
    const T* operator->() const { return column_; }
    explicit operator bool() const { return column_ != nullptr; }

   private:
    friend class ColumnCache;
    const T* column_ = nullptr;
    std::shared_lock<std::shared_mutex> lock_;
    std::unique_ptr<T> unstored_;
  };

  // While this lasts, only one thread uses the cache, and read() takes no lock. A lock would wait for all
  // earlier stores, and those that bound the last pod are slow, as they mostly miss the processor's cache.
  class Alone {
   public:
    explicit Alone(ColumnCache& cache) : cache_(cache), before_(std::exchange(cache.is_alone_, true)) {}
    ~Alone() { cache_.is_alone_ = before_; }
    Alone(const Alone&) = delete;
    Alone& operator=(const Alone&) = delete;

   private:
    ColumnCache& cache_;
    bool before_;
  };

  // A disabled cache stores nothing, so every read fills a column.
  explicit ColumnCache(std::size_t budget_bytes, bool enabled = true)
      : budget_bytes_(budget_bytes), enabled_(enabled) {}

  Slot& slot(std::string_view key);

  // The column as of `version`. Unless it is there, `update(T&, std::optional<Version> since)` makes it
  // so, from that earlier version or from nothing. A column older than the stored one is never stored.
  template <class T, class Update>
  Lease<T> read(Slot& slot, Version version, Update update) {
    Lease<T> lease;
    slot.last_use_.store(clock_, std::memory_order_relaxed);
    while (enabled_) {
      const Version stored = slot.version_.load(std::memory_order_relaxed);
      if (stored != kNoVersion && stored > version) break;
      if (is_alone_) {
        if (stored == version) {
          slot.hits_.store(slot.hits_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
        } else {
          store<T>(slot, version, update);
        }
        lease.column_ = static_cast<const T*>(slot.column_.get());
        return lease;
      }
      if (stored != version) {
        const std::unique_lock lock(slot.mutex_);
        store<T>(slot, version, update);
      }
      lease.lock_ = std::shared_lock(slot.mutex_);
      if (slot.version_.load(std::memory_order_relaxed) == version) {
        if (stored == version) slot.hits_.fetch_add(1, std::memory_order_relaxed);
        lease.column_ = static_cast<const T*>(slot.column_.get());
        return lease;
      }
      lease.lock_.unlock();
    }
    unstored_misses_.fetch_add(1, std::memory_order_relaxed);
    lease.unstored_ = std::make_unique<T>();
    update(*lease.unstored_, std::optional<Version>());
    lease.column_ = lease.unstored_.get();
    return lease;
  }

  // For a column that is filled bit by bit, after read(). The cache must be used Alone.
  template <class T>
  T& modify(const Lease<T>& lease) {
    assert(is_alone_);
    return const_cast<T&>(*lease);
  }

  // Wraps a column that the caller has filled and keeps, so that it looks like a cached one.
  template <class T>
  Lease<T> lend(const T& column) {
    unstored_misses_.fetch_add(1, std::memory_order_relaxed);
    Lease<T> lease;
    lease.column_ = &column;
    return lease;
  }

  // Frees new columns that were used only once, if there are many, and the least recently used past the
  // budget.
  void trim() {
    ++clock_;
    if (!newcomers_.empty() || bytes_.load(std::memory_order_relaxed) > budget_bytes_) evict();
  }
  void clear();

  bool is_enabled() const { return enabled_; }
  std::size_t slot_count() const { return slots_.size(); }
  CacheStats stats() const;

 private:
  template <class T, class Update>
  void store(Slot& slot, Version version, Update& update) {
    const Version stored = slot.version_.load(std::memory_order_relaxed);
    if (stored != kNoVersion && stored >= version) return;
    if (!slot.column_) admit(slot, std::make_unique<T>());
    ++(stored != kNoVersion ? slot.catch_ups_ : slot.misses_);
    slot.version_.store(kNoVersion, std::memory_order_relaxed);
    T& column = static_cast<T&>(*slot.column_);
    update(column, stored != kNoVersion ? std::optional(stored) : std::nullopt);
    slot.version_.store(version, std::memory_order_relaxed);
    if (const std::size_t bytes = column.memory_bytes(); bytes != slot.bytes_) {
      bytes_ += bytes - std::exchange(slot.bytes_, bytes);
    }
  }
  void admit(Slot& slot, std::unique_ptr<Column> column);
  void evict();
  void free_column(Slot& slot);

  std::size_t budget_bytes_;
  bool enabled_;
  bool is_alone_ = false;
  std::uint64_t clock_ = 0;
  std::atomic<std::size_t> bytes_ = 0;
  std::atomic<std::uint64_t> unstored_misses_ = 0;
  CacheStats past_;  // The counts of the slots that clear() removed, and all evictions.

  mutable std::mutex mutex_;  // Guards what follows.
  KeyMap<std::unique_ptr<Slot>> slots_;
  std::vector<Slot*> residents_;
  std::vector<Slot*> newcomers_;  // Filled since the last trim(), and not yet among the residents.
};

}  // namespace stowage::engine
