#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "engine/failure/victims.h"

namespace stowage::engine {

// Lower bounds on what preemption costs on each node, from the priorities, sizes and start times of its pods.
// They let the search for the cheapest candidate pass over most nodes without a trial.
class EvictionBounds {
 public:
  static constexpr std::size_t kBlock = kWordBits;

  // A preemptor, as far as the bounds go.
  struct Demand {
    std::int32_t priority;
    Room room;
  };

  void catch_up(const Cluster& cluster, const BudgetIndex& budgets);

  bool has_pod_below(NodeIndex node, std::int32_t priority) const {
    return quick_[raw(node)].lowest_priority < priority;
  }

  // Each gives nothing if there can be no candidate. The first two read one small record, for kBlock nodes
  // and for one. The third is tighter.
  std::optional<EvictionCost> of_block(std::size_t block, const Demand& demand) const {
    return blocks_[block].bound(demand);
  }
  std::optional<EvictionCost> quick_bound(NodeIndex node, const Demand& demand) const {
    return quick_[raw(node)].bound(demand);
  }
  std::optional<EvictionCost> tight_bound(const NodeRecord& node, const Demand& demand) const;
  std::size_t block_count() const { return blocks_.size(); }

  // Finding the budgets of every pod is slow, so the bounds ignore budgets until a trial on a node has
  // violated one. Call this then.
  void read_budgets(const NodeRecord& node, const BudgetIndex& budgets);

 private:
  static constexpr std::int32_t kNoPriority = std::numeric_limits<std::int32_t>::max();

  // The pods of one priority on one node.
  struct Level {
    std::int32_t priority;
    bool has_unprotected;  // A pod is protected if one of its budgets allows no disruption.
    model::Time latest_start;
    Room total;
    Room unprotected;
    Room largest;
  };
  // The best case among some nodes.
  struct Summary {
    std::optional<EvictionCost> bound(const Demand& demand) const;
    void include(const Summary& other);

    std::int32_t lowest_priority = kNoPriority;
    std::int32_t lowest_unprotected_priority = kNoPriority;
    model::Time latest_start = 0;  // Among the pods of the lowest priority.
    Room most_free = {std::numeric_limits<std::int64_t>::min(), std::numeric_limits<std::int64_t>::min()};
    Room largest;  // Among the pods of the lowest priority.
  };

  void summarise(const NodeRecord& node, const BudgetIndex& budgets);
  void summarise_block(std::size_t block);

  JournalReader changed_nodes_;
  Version loosened_version_ = 0;
  std::vector<absl::InlinedVector<Level, 1>> levels_;  // For each node, by rising priority.
  std::vector<Summary> quick_;
  std::vector<Summary> blocks_;
  NodeSet reads_budgets_;
};

}  // namespace stowage::engine
