#include "controllers/apply/expanded_rows.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "controllers/apply/workload_rows.h"

namespace stowage::controllers {

std::vector<model::PodRef> report_expanded(const ApplyPlan& plan, std::vector<engine::Decision>& decisions,
                                           std::vector<WorkloadResult>& rows) {
  const auto stays_placed = [](const engine::Decision& decision) {
    return decision.has_node() && !(decision.details && decision.details->evicted_by);
  };
  std::vector<model::PodRef> never_made;
  const auto first_failure = std::ranges::find_if_not(decisions, stays_placed);
  if (first_failure == decisions.end()) return never_made;

  absl::flat_hash_map<WorkloadName, const ApplyPlan::Expanded*, WorkloadNameHash> by_name;
  for (const ApplyPlan::Expanded& expanded : plan.expanded) by_name[expanded.name] = &expanded;
  absl::flat_hash_set<const ApplyPlan::Expanded*> held_up;
  for (engine::Decision& decision : std::ranges::subrange(first_failure, decisions.end())) {
    if ((stays_placed(decision) && held_up.empty()) || !decision.pod->applied) continue;
    const std::optional<WorkloadName> owner = direct_workload(*decision.pod);
    const auto found = owner ? by_name.find(*owner) : by_name.end();
    if (found == by_name.end()) continue;
    const ApplyPlan::Expanded& workload = *found->second;
    WorkloadResult& row = rows[workload.row];
    if (held_up.contains(&workload)) {
      --row.placed;
      never_made.push_back(std::exchange(decision.pod, nullptr));
    } else if (!stays_placed(decision)) {
      --row.placed;
      const bool holds_up =
          workload.is_ordered && !decision.has_node() && decision.status != engine::Status::untried;
      if (holds_up) held_up.insert(&workload);
      blame_pod(row, decision,
                holds_up && row.wanted > 1 ? "under OrderedReady, no pod after it is made" : "");
    }
  }
  std::erase_if(decisions, [](const engine::Decision& decision) { return !decision.pod; });
  return never_made;
}

}  // namespace stowage::controllers
