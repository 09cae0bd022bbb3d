#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "controllers/apply/controller_manager.h"
#include "controllers/disruption/drain_budgets.h"
#include "controllers/disruption/replacements.h"
#include "stowage/questions.h"

// Drains, deletes and fails nodes, and plays out what the controllers and the scheduler then do.
namespace stowage::controllers {

// Each list is in name order.
struct DisruptedNodes {
  std::vector<model::Symbol> deleted;
  std::vector<model::Symbol> failed;
  std::vector<model::Symbol> drained;

  // Leaves a node that is in several lists only in the first.
  void remove_overlaps();
};

// What is worked out once from a cluster, and serves any number of disruptions of it or of its copies.
struct DisruptionStart {
  // `drained` holds every node that any of them drains. `waiting` are the pods to place besides
  // the replacements, and `plan` is that of what is applied, if anything is.
  DisruptionStart(const engine::Cluster& cluster, std::span<const model::Symbol> drained,
                  std::vector<engine::PodId> waiting, const ApplyPlan* plan);

  std::vector<engine::PodId> waiting;
  const ApplyPlan* plan;
  QuotaLedger quotas;
  DrainBudgets budgets;
  MissingKinds missing;
};

// A pod that is on a drained node in the end, or was placed on a failed one.
struct StrandedPod {
  model::PodRef pod;
  model::Symbol node;
  std::string reason;
  bool was_placed_there = false;
};

struct DisruptionOutcome {
  std::vector<DisplacedPod> displaced;
  std::vector<model::PodRef> lost;
  std::vector<StrandedPod> stranded;
  std::vector<WhatIf::Blocker> blockers;
  ControllerManager::Outcome others;  // Without the rows of the displaced pods.
};

// It leaves its changes in the replica. Without a plan it costs only as much as those nodes have pods.
DisruptionOutcome disrupt(ClusterReplica& replica, const DisruptionStart& start, const DisruptedNodes& nodes,
                          const PlaceFunction& place);

}  // namespace stowage::controllers
