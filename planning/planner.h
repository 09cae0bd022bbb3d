#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "planning/trials.h"
#include "questions/change.h"
#include "stowage/plans.h"

namespace stowage::planning {

// What every kind of plan starts from.
class Planner {
 public:
  // `catalogue` holds the objects of PlanOptions::catalogue, and is null if there is none.
  Planner(ClusterReplica& replica, const PlanOptions& options, const questions::Loaded& loaded,
          engine::Cluster* catalogue);
  Planner(const Planner&) = delete;
  Planner& operator=(const Planner&) = delete;

  const Control& control() const { return control_; }
  // Throws Error if the call is to stop.
  void report_progress(std::size_t percent) const;

  // ---- The pods that are applied, or pending and asked about.

  bool has_pods_to_place() const { return has_pods_to_place_; }
  // These two leave their changes in the replica. The second gives how many pods and workloads fall short.
  controllers::DisruptionOutcome place_pods(ClusterReplica& on) const { return change_.play_quietly(on, {}); }
  std::size_t shortfall_on(ClusterReplica& on) const {
    return has_pods_to_place_ ? shortfall_of(place_pods(on).others) : 0;
  }
  static std::size_t shortfall_of(const controllers::ControllerManager::Outcome& outcome);
  // Places them on `replica` with messages, and fills in the fields of the plan that tell of the outcome.
  void place_pods_for(Plan& plan) const;
  void describe_outcome(Plan& plan) const;

  ClusterReplica& replica;
  const questions::Loaded& loaded;
  engine::Cluster* const catalogue;
  const std::size_t effort;

 private:
  const Control& control_;
  const WhatIfQuestion question_;
  const questions::Change change_;
  bool has_pods_to_place_;
};

// For a replica that may be undone.
std::vector<engine::Decision> place_without_preempting(ClusterReplica& replica,
                                                       std::span<const engine::PodId> pods);

}  // namespace stowage::planning
