#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "engine/search/node_filter.h"
#include "model/policy.h"

namespace stowage::engine {

// What evicting a node's victims costs. The members are the criteria of upstream's pickOneNodeForPreemption
// in their order, and less is better.
struct EvictionCost {
  static EvictionCost of(std::span<const PodRecord* const> victims, std::int64_t budget_violations);
  auto operator<=>(const EvictionCost&) const = default;

  std::int32_t budget_violations = 0;
  std::int32_t first_priority = 0;
  std::int64_t priority_sum = 0;
  std::int64_t victims = 0;
  std::int64_t earliness = 0;  // Minus the earliest start time among the victims of highest priority.
};

// What became of preemption on one node.
enum class TrialResult : std::uint8_t { not_helpful, no_victims, still_fails, all_reprieved, candidate };

// Upstream's SelectVictimsOnNode, on a private copy of the node. Use one for each thread.
class VictimSearch {
 public:
  VictimSearch(const Plan& plan, const PodRecord& pod, const Profiles& profiles, const Cluster& cluster)
      : filter_(plan, pod, profiles), priority_(pod.priority), cluster_(cluster) {}

  TrialResult run(const NodeRecord& record);

  // After still_fails: the filter that fails even with every pod of lower priority removed.
  const Failure& remaining() const { return remaining_; }
  // After candidate. Most important first.
  const std::vector<const PodRecord*>& victims() const { return victims_; }
  std::int64_t budget_violations() const { return budget_violations_; }

 private:
  std::size_t put_violating_first();

  NodeFilter filter_;
  std::int32_t priority_;
  const Cluster& cluster_;
  PrivateNode node_;
  Failure remaining_;
  std::vector<const PodRecord*> removed_;
  std::vector<const PodRecord*> victims_;
  std::int64_t budget_violations_ = 0;
};

// The disruption budgets that evicting a pod draws on.
std::vector<const model::PodDisruptionBudget*> budgets_of(const PodRecord& record,
                                                          const model::ObjectStore& objects);

}  // namespace stowage::engine
