#pragma once

#include <absl/container/inlined_vector.h>

#include "engine/cluster/journal_reader.h"
#include "engine/cluster/selector_index.h"
#include "model/policy.h"

namespace stowage::engine {

// Finds the PodDisruptionBudgets that preempting a pod draws on.
class BudgetIndex {
 public:
  using Budgets = absl::InlinedVector<const model::PodDisruptionBudget*, 2>;

  // The cluster's own, which is current until a budget next changes.
  static const BudgetIndex& current(Cluster& cluster);
  // In name order.
  Budgets of(const PodRecord& record) const;

  bool empty() const { return is_empty_; }
  // Grows with every change that may let a pod be evicted which a budget has protected.
  Version loosened_version() const { return loosened_version_; }

 private:
  void catch_up(const model::ObjectStore& objects);

  EditReader edits_{Kind::PodDisruptionBudget};
  SelectorIndex<const model::PodDisruptionBudget*> by_selector_;
  bool is_empty_ = true;
  Version loosened_version_ = 0;
};

}  // namespace stowage::engine
