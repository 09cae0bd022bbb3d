#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/failure/eviction_bounds.h"

namespace stowage::engine {

// What preemption costs on a node where the preemptor lacks nothing but cpu, memory or a pod slot.
//
// Such a trial needs no filter, only the sizes of the node's pods in the order in which upstream tries to
// spare them. Until the node or a budget changes, that order is kept while the preemptors have the same
// priority, and the cost while they also have the same requests.
class RoomTrials {
 public:
  using Demand = EvictionBounds::Demand;

  // Call it before the others, whenever the cluster or the demand may have changed.
  void catch_up(const Cluster& cluster, const BudgetIndex& budgets, const Demand& demand);

  // Whether the last preemptor had this demand too, so that more of its like may well follow.
  bool is_repeated() const { return is_repeated_; }
  const NodeSet& known() const { return has_cost_; }
  // Of some known nodes in one word of a NodeSet, the first of least cost. kNoNode if none has a cost.
  NodeIndex cheapest(std::size_t word, Word nodes) {
    if (cheapest_[word].among != nodes) cheapest_[word] = {nodes, find_cheapest(word, nodes)};
    return cheapest_[word].node;
  }
  // For a node that it knows. Nothing if no eviction makes the room, or none is needed.
  const std::optional<EvictionCost>& cost(NodeIndex node) const { return costs_[raw(node)]; }
  // After this it knows the node.
  void run(const Cluster& cluster, NodeIndex node, ReprieveOrder& order);
  // For the nodes of one word of a NodeSet, which run() may get next.
  void prefetch(std::size_t word, Word nodes) const;

 private:
  struct Resident {
    Room size;
    model::Time start_time;
    std::int32_t priority;
  };
  // The pods that the preemptor may evict from one node.
  struct Evictable {
    std::vector<Resident> pods;
    std::size_t violating = 0;  // Evicting any of the first so many would exceed a budget.
    Room room_without_them;
    std::int64_t slots_without_them = 0;
  };

  // What cheapest() last found in a word.
  struct Cheapest {
    Word among = 0;
    NodeIndex node = kNoNode;
  };

  NodeIndex find_cheapest(std::size_t word, Word nodes) const;
  void follow_budget(const model::ObjectStore::Edit& edit);
  void forget(NodeIndex node);
  void list_evictable(const NodeRecord& node, ReprieveOrder& order);
  std::optional<EvictionCost> reprieve(const Evictable& evictable) const;

  JournalReader changed_nodes_;
  EditReader budget_edits_{Kind::PodDisruptionBudget};
  Version selection_version_ = 0;
  Demand demand_{};
  bool is_repeated_ = false;

  NodeSet has_evictable_;
  NodeSet has_cost_;
  std::vector<Evictable> evictable_;
  std::vector<std::optional<EvictionCost>> costs_;
  std::vector<Cheapest> cheapest_;
  absl::flat_hash_map<const model::Object*, absl::flat_hash_set<NodeIndex>> nodes_by_budget_;
  std::int64_t most_evictable_ = 0;        // No node that is listed has more.
  std::vector<const PodRecord*> records_;  // Scratch space for list_evictable().
};

}  // namespace stowage::engine
