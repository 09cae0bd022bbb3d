#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/failure/budget_index.h"
#include "engine/search/node_filter.h"

namespace stowage::engine {

// What evicting a node's victims costs. The members are the criteria of upstream's pickOneNodeForPreemption
// in their order, and less is better.
struct EvictionCost {
  static EvictionCost of(std::span<const PodRecord* const> victims, std::int64_t budget_violations);
  // What a victim adds to `priority_sum`. It is never negative, so that more victims cost more.
  static std::int64_t weight_of(std::int32_t priority) { return priority + (std::int64_t{1} << 31); }
  auto operator<=>(const EvictionCost&) const = default;

  std::int32_t budget_violations = 0;
  std::int32_t first_priority = 0;
  std::int64_t priority_sum = 0;
  std::int64_t victims = 0;
  std::int64_t earliness = 0;  // Minus the earliest start time among the victims of highest priority.
};

// A node where evicting some pods makes room.
struct Candidate {
  NodeIndex node = kNoNode;
  std::vector<const PodRecord*> victims;
  EvictionCost cost;
};

// What became of preemption on one node.
enum class TrialResult : std::uint8_t {
  not_helpful,
  no_victims,
  still_fails,
  all_reprieved,
  error,
  candidate
};

// What a pod's filters say in advance about evicting the pods of lower priority.
struct EvictionEffects {
  static EvictionEffects of(const Plan& plan, const PodRecord& pod);

  FilterBits unmoved = 0;  // No eviction changes their verdicts.
  // Those of them whose earlier filters an eviction can only help. If one is a node's first failure, it stays
  // so.
  FilterBits final_failures = 0;
  bool all_keep_passing = true;  // No eviction makes a node fail a filter that it passes.
};

// Puts the pods that a preemptor may evict from a node into the order in which upstream tries to spare them.
class ReprieveOrder {
 public:
  ReprieveOrder(const Cluster& cluster, const BudgetIndex& budgets) : cluster_(cluster), budgets_(budgets) {}

  // Those whose eviction would exceed a budget come first. Returns their number.
  std::size_t sort(std::vector<const PodRecord*>& pods);
  // The budgets on which the last order depends, some more than once.
  std::span<const model::PodDisruptionBudget* const> charges() const { return charges_; }

 private:
  const Cluster& cluster_;
  const BudgetIndex& budgets_;
  std::vector<const model::PodDisruptionBudget*> charges_;
};

// Upstream's SelectVictimsOnNode, on a private copy of the node. Use one for each thread.
class VictimSearch {
 public:
  VictimSearch(NodeFilter& filter, const PodRecord& pod, const Cluster& cluster, const BudgetIndex& budgets,
               EvictionEffects effects = {})
      : filter_(filter),
        priority_(pod.priority),
        cluster_(cluster),
        order_(cluster, budgets),
        unmoved_(effects.unmoved) {}

  TrialResult run(const NodeRecord& record);

  // After still_fails: the filter that fails even with every pod of lower priority removed.
  const Failure& remaining() const { return remaining_; }
  // After error: its text.
  const std::string& error() const { return error_; }
  // After candidate. Most important first.
  const std::vector<const PodRecord*>& victims() const { return victims_; }
  std::int64_t budget_violations() const { return budget_violations_; }
  // Evicting some pod would have violated a budget, whether or not that pod became a victim.
  bool met_protected_pod() const { return violating_ > 0; }

 private:
  NodeFilter& filter_;
  std::int32_t priority_;
  const Cluster& cluster_;
  ReprieveOrder order_;
  FilterBits unmoved_;
  PrivateNode node_;
  Failure remaining_;
  std::string error_;
  std::vector<const PodRecord*> removed_;
  std::vector<const PodRecord*> victims_;
  std::size_t violating_ = 0;
  std::int64_t budget_violations_ = 0;
};

}  // namespace stowage::engine
