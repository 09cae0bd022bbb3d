#include "controllers/apply/deletion_order.h"

namespace stowage::controllers {

void DeletionOrder::put(ControlledPod& pod) {
  if (!ranks_by_node_ || pod.node.empty()) return stale_pods_.push_back(&pod);
  by_node_[pod.node].push_back(&pod);
  stale_nodes_.insert(pod.node);
}

void DeletionOrder::remove(ControlledPod& pod) {
  unlist(pod);
  if (!ranks_by_node_ || pod.node.empty()) return;
  std::erase(by_node_[pod.node], &pod);
  stale_nodes_.insert(pod.node);
}

std::vector<ControlledPod*> DeletionOrder::first(std::int64_t slot, std::int64_t count) {
  catch_up();
  std::vector<ControlledPod*> pods;
  for (auto at = order_.lower_bound({.slot = slot});
       at != order_.end() && at->first.slot == slot && count-- > 0; ++at) {
    pods.push_back(at->second);
  }
  return pods;
}

DeletionOrder::Key DeletionOrder::key_of(const ControlledPod& pod) const {
  static const model::Symbol kCostKey = "controller.kubernetes.io/pod-deletion-cost";
  const model::Symbol* cost = find(pod.pod->annotations, kCostKey);
  const auto neighbours = by_node_.find(pod.node);
  return {.slot = pod.slot,
          .has_node = !pod.node.empty(),
          .is_running = pod.ready || pod.pod->status.phase == model::PodPhase::Running,
          .is_ready = pod.ready,
          .deletion_cost =
              cost != nullptr ? static_cast<std::int32_t>(model::parse_integer(cost->view()).value_or(0)) : 0,
          .minus_neighbours = neighbours != by_node_.end() ? -std::ssize(neighbours->second) : 0,
          .minus_start_time = -pod.start_time,
          .minus_creation_time = -pod.pod->created,
          .minus_arrival = -static_cast<std::int64_t>(pod.arrival)};
}

void DeletionOrder::unlist(ControlledPod& pod) {
  if (const auto entry = listed_.extract(&pod)) order_.erase(entry.mapped());
}

void DeletionOrder::catch_up() {
  for (const model::Symbol& node : std::exchange(stale_nodes_, {})) {
    const std::vector<ControlledPod*>& pods = by_node_[node];
    stale_pods_.insert(stale_pods_.end(), pods.begin(), pods.end());
  }
  for (ControlledPod* pod : stale_pods_) {
    if (pod->gone) continue;
    unlist(*pod);
    listed_[pod] = order_.emplace(key_of(*pod), pod).first;
  }
  stale_pods_.clear();
}

}  // namespace stowage::controllers
