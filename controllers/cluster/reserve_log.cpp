#include "controllers/cluster/reserve_log.h"

#include <algorithm>
#include <iterator>

namespace stowage::controllers {

void ReserveLog::start_placing(const engine::Cluster& cluster) {
  placing_ = &cluster;
  first_of_placing_ = events_.size();
}

void ReserveLog::reserved(Reserve reserve) { note(Event::Kind::reserved, std::move(reserve)); }

bool ReserveLog::pod_is_on_its_node(const Reserve& reserve) const {
  const engine::PodRecord& record = placing_->pod(reserve.pod.id);
  return record.pod == reserve.pod.pod && record.node != nullptr && record.node->name == reserve.node;
}

void ReserveLog::undo_abandoned(const engine::PodRecord* pod, const Plugin* plugin) {
  if (placing_ == nullptr) return;
  // The plugins before this one have reserved for this very attempt, unless this one has too.
  bool same_attempt = false;
  for (std::size_t i = events_.size(); i > first_of_placing_ && pod != nullptr; --i) {
    const Reserve& earlier = events_[i - 1].reserve();
    if (earlier.pod.pod != pod->pod) break;
    same_attempt = earlier.plugin.get() != plugin;
    if (!same_attempt) break;
  }
  if (same_attempt) return;
  while (events_.size() > first_of_placing_ && !pod_is_on_its_node(events_.back().reserve()))
    rollback(events_.size() - 1);
}

void ReserveLog::finish_placing() {
  const auto first = events_.begin() + static_cast<std::ptrdiff_t>(first_of_placing_);
  const auto gone = std::stable_partition(
      first, events_.end(), [&](const Event& event) { return pod_is_on_its_node(event.reserve()); });
  rollback(gone - events_.begin());
  placing_ = nullptr;
}

void ReserveLog::note(Event::Kind kind, Reserve reserve) {
  if (unreserve_ == nullptr) return;
  const model::Pod& pod = *reserve.pod.pod;
  OpenReserves one;
  const auto entry = one.emplace(std::tuple(pod.ns, pod.name, pod.uid), std::move(reserve));
  events_.push_back({kind, one.extract(entry)});
}

void ReserveLog::rollback(std::size_t size) noexcept {
  for (; events_.size() > size; events_.pop_back()) {
    if (events_.back().kind == Event::Kind::reserved) unreserve_(events_.back().reserve());
  }
}

void ReserveLog::commit(OpenReserves& open) noexcept {
  for (Event& event : events_) {
    if (event.kind == Event::Kind::reserved) {
      open.insert(std::move(event.entry));
      continue;
    }
    const auto [first, last] = open.equal_range(event.entry.key());
    if (event.kind == Event::Kind::released) {
      std::for_each(std::reverse_iterator(last), std::reverse_iterator(first),
                    [&](const auto& entry) { unreserve_(entry.second); });
    }
    open.erase(first, last);
  }
  events_.clear();
}

}  // namespace stowage::controllers
