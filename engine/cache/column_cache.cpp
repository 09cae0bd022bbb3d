#include "engine/cache/column_cache.h"

#include <algorithm>

namespace stowage::engine {
namespace {

// Once this many columns are resident, a new one is freed after its first use, and kept only if it is filled
// again. Pods that all differ then reuse the same warm memory, and evict no column that is in use.
constexpr std::size_t kColumnsKeptOnTrust = 256;

}  // namespace

ColumnCache::Slot& ColumnCache::slot(std::string_view key) {
  const std::lock_guard lock(mutex_);
  std::unique_ptr<Slot>& slot = slots_[key];
  if (!slot) slot = std::make_unique<Slot>();
  return *slot;
}

void ColumnCache::admit(Slot& slot, std::unique_ptr<Column> column) {
  slot.column_ = std::move(column);
  const std::lock_guard lock(mutex_);
  newcomers_.push_back(&slot);
}

void ColumnCache::evict() {
  for (Slot* slot : newcomers_) {
    if (residents_.size() >= kColumnsKeptOnTrust && slot->misses_ == 1) {
      free_column(*slot);
    } else {
      residents_.push_back(slot);
    }
  }
  newcomers_.clear();
  if (bytes_ <= budget_bytes_) return;
  // Going well below the budget pays for the sort.
  std::sort(residents_.begin(), residents_.end(),
            [](const Slot* a, const Slot* b) { return a->last_use_ > b->last_use_; });
  for (; !residents_.empty() && bytes_ > budget_bytes_ / 4 * 3; residents_.pop_back()) {
    free_column(*residents_.back());
  }
}

void ColumnCache::free_column(Slot& slot) {
  slot.column_.reset();
  slot.version_ = kNoVersion;
  bytes_ -= std::exchange(slot.bytes_, 0);
  ++past_.evictions;
}

void ColumnCache::clear() {
  past_ = stats();
  unstored_misses_ = 0;
  slots_.clear();
  residents_.clear();
  newcomers_.clear();
  bytes_ = 0;
}

CacheStats ColumnCache::stats() const {
  std::vector<Slot*> slots;
  {
    // Released before any slot is locked, since admit() takes the two in the other order.
    const std::lock_guard lock(mutex_);
    for (const auto& [key, slot] : slots_) slots.push_back(slot.get());
  }
  CacheStats stats = past_;
  stats.misses += unstored_misses_;
  stats.bytes = bytes_;
  for (Slot* slot : slots) {
    const std::shared_lock lock(slot->mutex_);
    stats.hits += slot->hits_;
    stats.catch_ups += slot->catch_ups_;
    stats.misses += slot->misses_;
  }
  return stats;
}

}  // namespace stowage::engine
