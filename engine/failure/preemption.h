#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/failure/diagnosis.h"

namespace stowage::engine {

// Upstream's reason why this pod may not preempt, if it may not.
std::optional<std::string> why_not_eligible(const PodRecord& pod, const FilterResult& filtered);
// Whether a preempted pod of lower priority is still terminating on its nominated node.
bool awaits_victims(const PodRecord& pod);

// The outcome of upstream's search for a node to preempt on.
struct Candidates {
  std::vector<Candidate> best;  // The chosen one first.
  bool removed_by_extenders = false;
};
// Gives the chosen candidate or, with `all`, every one. Throws AttemptError.
Candidates find_candidates(SchedulerState& state, const Plan& plan, const PodRecord& pod,
                           const Diagnosis& diagnosis, bool all);

// Removes the victims, and draws on their disruption budgets.
void evict(Cluster& cluster, const std::vector<const PodRecord*>& victims);
// Takes the node's room away from the nominees that rank below the preemptor.
void drop_lower_nominations(Cluster& cluster, NodeIndex node, const PodRecord& preemptor);

}  // namespace stowage::engine
