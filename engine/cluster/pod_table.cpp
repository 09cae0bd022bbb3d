#include "engine/cluster/pod_table.h"
#include <cassert>

namespace stowage::engine {

PodRecord& PodTable::slot(PodId id) {
  while (listed_free_.size() <= raw(id)) {
    const auto next = static_cast<PodId>(listed_free_.size());
    if (raw(next) % kChunk == 0) chunks_.push_back(std::make_unique<std::array<PodRecord, kChunk>>());
    at(next).id = next;
    listed_free_.push_back(false);
    if (next != id) list_as_free(next);
  }
  return at(id);
}

PodId PodTable::free_id() {
  while (!free_.empty()) {
    const PodId id = free_.back();
    free_.pop_back();
    listed_free_[raw(id)] = false;
    if (!at(id).pod) return id;
  }
  return static_cast<PodId>(listed_free_.size());
}

void PodTable::reserve(std::size_t pods) {
  // Abseil reserves the exact size, so many small calls would each rehash the tables.
  if (pods < 2 * size_) return;
  newest_by_name_.reserve(pods);
  by_uid_.reserve(pods);
}

void PodTable::enter(PodRecord& record) {
  assert(record.pod && record.older_namesake == nullptr);
  ++size_;
  if (!record.pod->uid.empty()) by_uid_.insert(&record);
  const auto [entry, is_new] = newest_by_name_.insert(&record);
  if (is_new) return;
  PodRecord* newer = *entry;
  if (newer->arrival < record.arrival) {
    record.older_namesake = newer;
    newest_by_name_.erase(entry);
    newest_by_name_.insert(&record);
    return;
  }
  while (newer->older_namesake != nullptr && newer->older_namesake->arrival > record.arrival) {
    newer = newer->older_namesake;
  }
  record.older_namesake = std::exchange(newer->older_namesake, &record);
}

void PodTable::withdraw(PodRecord& record) {
  --size_;
  list_as_free(record.id);
  if (!record.pod->uid.empty()) by_uid_.erase(&record);
  PodRecord* older = std::exchange(record.older_namesake, nullptr);
  const auto entry = newest_by_name_.find(&record);
  if (*entry == &record) {
    newest_by_name_.erase(entry);
    if (older != nullptr) newest_by_name_.insert(older);
    return;
  }
  PodRecord* newer = *entry;
  while (newer->older_namesake != &record) newer = newer->older_namesake;
  newer->older_namesake = older;
}

const PodRecord* PodTable::find(const Symbol& ns, const Symbol& name) const {
  const auto entry = newest_by_name_.find(Name(ns, name));
  return entry == newest_by_name_.end() ? nullptr : *entry;
}

const PodRecord* PodTable::find_by_uid(const Symbol& uid) const {
  const auto entry = by_uid_.find(Uid(uid));
  return entry == by_uid_.end() ? nullptr : *entry;
}

void PodTable::list_as_free(PodId id) {
  if (listed_free_[raw(id)]) return;
  listed_free_[raw(id)] = true;
  free_.push_back(id);
}

}  // namespace stowage::engine
