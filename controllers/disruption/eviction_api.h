#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <string>
#include <vector>

#include "controllers/disruption/drain_budgets.h"
#include "stowage/questions.h"

namespace stowage::controllers {

// Answers evictions as the API server does, and keeps the budgets' counts through one drain.
class EvictionApi {
 public:
  explicit EvictionApi(const DrainBudgets& budgets);

  // A pod that is to be evicted.
  struct Request {
    const engine::PodRecord* record;
    model::PodRef pod;  // To tell whether the record still holds it.
    DrainBudgets::Positions budgets;
    // A request may be refused in many turns, which then need not read the pod.
    bool is_ready = false;
    bool is_charged = false;  // Its only budget lists it as disrupted.
  };
  Request request_for(const engine::PodRecord& record);

  // If so, the caller deletes the pod, and tells of that like any other deletion.
  bool grants(const Request& request);
  // For a request that will never be granted. Returns why.
  std::string give_up(const Request& request);

  // For any pod that gets a node, and any that is on one and ends or turns unready.
  void note_placed(const model::Pod& pod);
  void note_disrupted(const model::PodRef& pod);
  void note_disrupted(const Request& request);

  // The budgets that have refused an eviction, in name order.
  std::vector<WhatIf::Blocker> blockers() const;

 private:
  struct Account {
    std::int64_t surplus = 0;  // As in Budget.
    std::int64_t requests = 0;
    bool has_refused = false;
    bool refuses_for_good = false;
  };

  bool allows(const Request& request) const;
  void charge(const model::PodRef& pod, const DrainBudgets::Positions& positions);

  const DrainBudgets& budgets_;
  std::vector<Account> accounts_;
  absl::flat_hash_set<model::PodRef> disrupted_;
};

}  // namespace stowage::controllers
