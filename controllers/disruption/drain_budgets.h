#pragma once

#include <absl/container/inlined_vector.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "engine/cluster/cluster.h"
#include "engine/cluster/selector_index.h"
#include "model/policy.h"

namespace stowage::controllers {

// A PodDisruptionBudget, and what the disruption controller makes of it.
struct Budget {
  std::shared_ptr<const model::PodDisruptionBudget> object;
  std::int64_t surplus = 0;         // Healthy pods beyond those that it asks for. It may be negative.
  bool wants_healthy_pods = false;  // `desiredHealthy` is above 0.
  bool allows_disruptions = false;  // It expects some pods, and the controller can tell how many.
};

// The budgets that bear on the drain of some nodes, as they stand before it. It never changes.
class DrainBudgets {
 public:
  // A budget's status is believed if it has counts, and no workload that it covers is applied. Without
  // `has_applied_workloads`, and if all have counts, this reads only the pods of those nodes.
  DrainBudgets(const engine::Cluster& cluster, std::span<const model::Symbol> drained,
               bool has_applied_workloads);

  const std::vector<Budget>& all() const { return budgets_; }  // In name order.
  using Positions = absl::InlinedVector<std::size_t, 2>;
  Positions covering(const model::Pod& pod) const;

 private:
  void index_budgets();
  // Calls `visit(record, position)` for each pod and each budget that covers it.
  template <class Visit>
  void for_each_cover(std::span<const engine::PodRecord* const> pods, Visit visit) const;
  void keep_those_covering(std::span<const engine::PodRecord* const> pods);
  void work_out(const engine::Cluster& cluster, bool has_applied_workloads);

  std::vector<Budget> budgets_;
  engine::SelectorIndex<std::size_t> positions_;
};

}  // namespace stowage::controllers
