#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "questions/change.h"

namespace stowage::questions {

// What a quiet play of a change leaves undone. Make it while the replica still shows the outcome.
class Shortfall {
 public:
  // It tries the first pod that is left over once more, for its message.
  Shortfall(ClusterReplica& replica, const Change& change, const controllers::DisruptionOutcome& outcome);

  // For the search of a count. `nodes` are those that the play disrupted.
  Probe probe(const AddedNodes& added, const controllers::DisruptedNodes& nodes) const;

  std::size_t unplaced = 0;  // Displaced and applied pods without a node, whether they were made or not.
  std::size_t unknown = 0;   // Those of them, and the applied workloads, whose status is `unknown`.
  std::size_t stuck = 0;     // Pods left on drained or failed nodes, and applied workloads that are stuck.
  bool preemption_might_help = false;
  std::string pod;  // The first of all these, and why.
  std::string message;

 private:
  void add(const engine::Decision& decision);
  void add(const WorkloadResult& workload);
  void note_first(std::string name, const std::string& why);
  void explain_first(ClusterReplica& replica);
  std::int64_t nodes_wanted_at_once() const;
  std::int64_t least_more_nodes() const;

  const engine::Cluster& cluster_;
  const Change& change_;
  const controllers::DisruptionOutcome& outcome_;
  std::vector<const engine::PodRecord*> unschedulable_;
  std::size_t missing_from_workloads_ = 0;
};

// Whether a pod that fits nowhere may evict, and some pod has a lower priority.
bool could_preempt(const model::Pod& pod, const engine::Cluster& cluster);

}  // namespace stowage::questions
