#include "api/plugins/reserve_log.h"

#include <algorithm>

#include "api/session/access.h"

namespace stowage::api {

void Reserve::undo() const noexcept {
  try {
    plugin->unreserve(Access::view(pod), node.view());
  } catch (...) {  // There is no pod left to fail, and the undoing must go on.
  }
}

void ReserveLog::start_placing(const engine::Cluster& cluster) {
  placing_ = &cluster;
  first_of_placing_ = events_.size();
}

void ReserveLog::reserved(Reserve reserve) { events_.push_back({Event::Kind::reserved, std::move(reserve)}); }

bool ReserveLog::stands(const Reserve& reserve) const {
  const engine::PodRecord& record = placing_->pod(reserve.pod.id);
  return record.pod == reserve.pod.pod && record.node != nullptr && record.node->name == reserve.node;
}

void ReserveLog::undo_abandoned(const engine::PodRecord* pod, const Plugin* plugin) {
  if (placing_ == nullptr) return;
  // The plugins before this one have reserved for this very attempt, unless this one has too.
  bool same_attempt = false;
  for (std::size_t i = events_.size(); i > first_of_placing_ && pod != nullptr; --i) {
    const Reserve& earlier = events_[i - 1].reserve;
    if (earlier.pod.pod != pod->pod) break;
    same_attempt = earlier.plugin.get() != plugin;
    if (!same_attempt) break;
  }
  if (same_attempt) return;
  while (events_.size() > first_of_placing_ && !stands(events_.back().reserve)) rollback(events_.size() - 1);
}

void ReserveLog::finish_placing() {
  const auto first = events_.begin() + static_cast<std::ptrdiff_t>(first_of_placing_);
  const auto gone =
      std::stable_partition(first, events_.end(), [&](const Event& event) { return stands(event.reserve); });
  rollback(gone - events_.begin());
  placing_ = nullptr;
}

void ReserveLog::note(Event::Kind kind, const model::PodRef& pod) {
  if (enabled_) events_.push_back({kind, {.pod = {.pod = pod}}});
}

void ReserveLog::rollback(std::size_t size) {
  for (; events_.size() > size; events_.pop_back()) {
    if (events_.back().kind == Event::Kind::reserved) events_.back().reserve.undo();
  }
}

void ReserveLog::commit(OpenReserves& open) {
  for (Event& event : events_) {
    const model::Pod& pod = *event.reserve.pod.pod;
    const OpenReserves::key_type key{pod.ns, pod.name, pod.uid};
    if (event.kind == Event::Kind::reserved) {
      open[key].push_back(std::move(event.reserve));
    } else if (const auto entry = open.extract(key); entry && event.kind == Event::Kind::released) {
      std::for_each(entry.mapped().rbegin(), entry.mapped().rend(), [](const Reserve& one) { one.undo(); });
    }
  }
  events_.clear();
}

}  // namespace stowage::api
