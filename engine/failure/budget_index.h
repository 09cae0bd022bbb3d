#pragma once

#include <absl/container/inlined_vector.h>
#include <absl/container/node_hash_map.h>

#include <span>
#include <vector>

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
  // In name order. Several threads may call it at once, for different pods.
  Budgets of(const PodRecord& record) const;
  // Fetches what of() has kept for these pods.
  void prefetch(std::span<const PodRecord* const> pods) const;

  bool empty() const { return is_empty_; }
  // Grows with every change that may let a pod be evicted which a budget has protected.
  Version loosened_version() const { return loosened_version_; }
  // Grows when the budgets may select other pods.
  Version selection_version() const { return selection_; }

 private:
  // The latest version of one budget. Each eviction makes a new one, which selects the same pods.
  using Latest = const model::PodDisruptionBudget*;
  // What of() found for a pod that has one budget or none.
  struct Found {
    PodRef pod;
    const Latest* budget = nullptr;
    Version selection = 0;
  };

  void catch_up(const Cluster& cluster);
  void add(const model::PodDisruptionBudget& budget);
  void remove(const model::PodDisruptionBudget& budget);

  EditReader edits_{Kind::PodDisruptionBudget};
  absl::node_hash_map<std::pair<Symbol, Symbol>, Latest> latest_;
  SelectorIndex<const Latest*> by_selector_;
  mutable std::vector<Found> found_;  // By pod id.
  Version selection_ = 0;
  bool is_empty_ = true;
  Version loosened_version_ = 0;
};

}  // namespace stowage::engine
