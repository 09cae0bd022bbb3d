#include "engine/failure/room_trials.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <utility>

namespace stowage::engine {

void RoomTrials::catch_up(const Cluster& cluster, const BudgetIndex& budgets, const Demand& demand) {
  const auto changed = changed_nodes_.advance(cluster, cluster.pods_journal());
  const auto edits = budget_edits_.advance(cluster.objects());
  const Demand before = std::exchange(demand_, demand);
  is_repeated_ = before.priority == demand.priority && before.room == demand.room;
  const bool budgets_select_same_pods =
      std::exchange(selection_version_, budgets.selection_version()) == budgets.selection_version();
  if (!changed || !edits || !budgets_select_same_pods || before.priority != demand.priority) {
    const std::size_t nodes = cluster.nodes().size();
    has_evictable_.reset(nodes);
    has_cost_.reset(nodes);
    evictable_.resize(nodes);
    costs_.resize(nodes);
    cheapest_.assign(has_cost_.words(), {});
    nodes_by_budget_.clear();
    return;
  }
  if (before.room != demand.room) has_cost_.clear();
  for (const NodeIndex node : *changed) forget(node);
  for (const model::ObjectStore::Edit& edit : *edits) follow_budget(edit);
}

// For an edit after which the budget selects the same pods.
void RoomTrials::follow_budget(const model::ObjectStore::Edit& edit) {
  auto entry = nodes_by_budget_.extract(edit.before.get());
  if (!entry) return;
  // If it allows more evictions than one node can have, no order changes.
  const auto cannot_be_exceeded = [&](const ObjectRef& budget) {
    return static_cast<const model::PodDisruptionBudget&>(*budget).disruptions_allowed >= most_evictable_;
  };
  if (cannot_be_exceeded(edit.before) && cannot_be_exceeded(edit.after)) {
    nodes_by_budget_[edit.after.get()] = std::move(entry.mapped());
    return;
  }
  for (const NodeIndex node : entry.mapped()) forget(node);
}

void RoomTrials::forget(NodeIndex node) {
  has_evictable_.erase(node);
  has_cost_.erase(node);
}

void RoomTrials::prefetch(std::size_t word, Word nodes) const {
  for (nodes &= has_evictable_.data()[word] & ~has_cost_.data()[word]; nodes != 0; nodes &= nodes - 1)
    parallel::prefetch_items(evictable_[word * kWordBits + std::countr_zero(nodes)].pods);
}

void RoomTrials::run(const Cluster& cluster, NodeIndex node, ReprieveOrder& order) {
  if (!has_evictable_.contains(node)) list_evictable(cluster.node(node), order);
  costs_[raw(node)] = reprieve(evictable_[raw(node)]);
  has_cost_.insert(node);
  cheapest_[raw(node) / kWordBits] = {};
}

NodeIndex RoomTrials::find_cheapest(std::size_t word, Word nodes) const {
  assert((nodes & ~has_cost_.data()[word]) == 0);
  NodeIndex found = kNoNode;
  const EvictionCost* least = nullptr;
  for (; nodes != 0; nodes &= nodes - 1) {
    const std::size_t index = word * kWordBits + std::countr_zero(nodes);
    const std::optional<EvictionCost>& cost = costs_[index];
    if (!cost || (least != nullptr && *least <= *cost)) continue;
    least = &*cost;
    found = static_cast<NodeIndex>(index);
  }
  return found;
}

void RoomTrials::list_evictable(const NodeRecord& node, ReprieveOrder& order) {
  for (const PodRecord* pod : node.pods) parallel::prefetch_line(&pod->priority);
  records_.clear();
  for (const PodRecord* pod : node.pods) {
    if (pod->priority < demand_.priority) records_.push_back(pod);
  }
  const NodeUsage& usage = node.usage;
  Evictable& evictable = evictable_[raw(node.index)];
  evictable.violating = order.sort(records_);
  evictable.slots_without_them = usage.pods.allocatable - usage.pods.requested + std::ssize(records_);
  Room& room = evictable.room_without_them = {usage.cpu_milli.allocatable - usage.cpu_milli.requested,
                                              usage.memory_bytes.allocatable - usage.memory_bytes.requested};
  evictable.pods.clear();
  evictable.pods.reserve(records_.size());
  for (const PodRecord* pod : records_) {
    evictable.pods.push_back(
        {{pod->requests.cpu_milli, pod->requests.memory_bytes}, pod->start_time, pod->priority});
    room.cpu_milli += pod->requests.cpu_milli;
    room.memory_bytes += pod->requests.memory_bytes;
  }
  for (const model::PodDisruptionBudget* budget : order.charges())
    nodes_by_budget_[budget].insert(node.index);
  most_evictable_ = std::max(most_evictable_, std::ssize(records_));
  has_evictable_.insert(node.index);
}

// As VictimSearch::run() and EvictionCost::of(). The sums wrap just as a node's totals do.
std::optional<EvictionCost> RoomTrials::reprieve(const Evictable& evictable) const {
  const auto fits = [needed = demand_.room](Room room, std::int64_t slots) {
    return slots > 0 && (needed.cpu_milli == 0 || needed.cpu_milli <= room.cpu_milli) &&
           (needed.memory_bytes == 0 || needed.memory_bytes <= room.memory_bytes);
  };
  Room room = evictable.room_without_them;
  std::int64_t slots = evictable.slots_without_them;
  if (!fits(room, slots)) return std::nullopt;
  EvictionCost cost;
  for (std::size_t i = 0; i < evictable.pods.size(); ++i) {
    const Resident& pod = evictable.pods[i];
    const Room left = {room.cpu_milli - pod.size.cpu_milli, room.memory_bytes - pod.size.memory_bytes};
    if (fits(left, slots - 1)) {
      room = left;
      --slots;
      continue;
    }
    if (cost.victims++ == 0 ||
        std::pair(pod.priority, -pod.start_time) > std::pair(cost.first_priority, cost.earliness)) {
      cost.first_priority = pod.priority;
      cost.earliness = -pod.start_time;
    }
    cost.priority_sum += EvictionCost::weight_of(pod.priority);
    cost.budget_violations += i < evictable.violating ? 1 : 0;
  }
  return cost.victims > 0 ? std::optional(cost) : std::nullopt;
}

}  // namespace stowage::engine
