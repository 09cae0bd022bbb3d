#include "engine/failure/victims.h"

#include <algorithm>
#include <tuple>

namespace stowage::engine {
namespace {

bool is_more_important(const PodRecord* a, const PodRecord* b) {
  if (a->priority != b->priority) return a->priority > b->priority;
  if (a->start_time != b->start_time) return a->start_time < b->start_time;
  return std::tie(a->pod->name, a->pod->ns, a->arrival) < std::tie(b->pod->name, b->pod->ns, b->arrival);
}

}  // namespace

EvictionCost EvictionCost::of(std::span<const PodRecord* const> victims, std::int64_t budget_violations) {
  EvictionCost cost{.budget_violations = static_cast<std::int32_t>(
                        std::clamp<std::int64_t>(budget_violations, INT32_MIN, INT32_MAX)),
                    .first_priority = victims[0]->priority,
                    .victims = static_cast<std::int64_t>(victims.size())};
  const PodRecord* oldest = victims[0];
  for (const PodRecord* victim : victims) {
    cost.priority_sum += victim->priority + (std::int64_t{1} << 31);
    if (victim->priority > oldest->priority ||
        (victim->priority == oldest->priority && victim->start_time < oldest->start_time)) {
      oldest = victim;
    }
  }
  cost.earliness = -oldest->start_time;
  return cost;
}

std::vector<const model::PodDisruptionBudget*> budgets_of(const PodRecord& record,
                                                          const model::ObjectStore& objects) {
  const Pod& pod = *record.pod;
  std::vector<const model::PodDisruptionBudget*> budgets;
  if (!record.has_labels()) return budgets;
  objects.for_each_in<model::PodDisruptionBudget>(pod.ns, [&](const model::PodDisruptionBudget& budget) {
    // An empty selector selects nothing here, unlike everywhere else.
    if (budget.selector && !budget.selector->requirements.empty() &&
        record.is_selected_by(*budget.selector) &&
        std::count(budget.disrupted_pods.begin(), budget.disrupted_pods.end(), pod.name) == 0) {
      budgets.push_back(&budget);
    }
  });
  return budgets;
}

TrialResult VictimSearch::run(const NodeRecord& record) {
  removed_.clear();
  for (const PodRecord* pod : record.pods) {
    if (pod->priority < priority_) removed_.push_back(pod);
  }
  if (removed_.empty()) return TrialResult::no_victims;
  node_.copy(NodeView(record));
  std::for_each(removed_.rbegin(), removed_.rend(), [&](const PodRecord* pod) { node_.remove(*pod); });
  remaining_ = filter_.check(node_.view());
  if (remaining_.failed()) return TrialResult::still_fails;

  std::sort(removed_.begin(), removed_.end(), is_more_important);
  const std::size_t violating = put_violating_first();
  victims_.clear();
  budget_violations_ = 0;
  for (std::size_t i = 0; i < removed_.size(); ++i) {
    node_.add(*removed_[i]);
    if (!filter_.check(node_.view()).failed()) continue;
    node_.remove(*removed_[i]);
    victims_.push_back(removed_[i]);
    if (i < violating) ++budget_violations_;
  }
  if (budget_violations_ > 0 && cluster_.kubernetes().victims_are_sorted_after_reprieve)
    std::sort(victims_.begin(), victims_.end(), is_more_important);
  return victims_.empty() ? TrialResult::all_reprieved : TrialResult::candidate;
}

// Upstream's filterPodsWithPDBViolation: moves to the front the removed pods whose eviction would exceed a
// budget, and returns their number.
std::size_t VictimSearch::put_violating_first() {
  if (cluster_.objects().all(Kind::PodDisruptionBudget).empty()) return 0;
  std::vector<const model::PodDisruptionBudget*> charges;
  std::size_t violating = 0;
  for (auto pod = removed_.begin(); pod != removed_.end(); ++pod) {
    bool violates = false;
    for (const model::PodDisruptionBudget* budget : budgets_of(**pod, cluster_.objects())) {
      charges.push_back(budget);
      violates |= std::count(charges.begin(), charges.end(), budget) > budget->disruptions_allowed;
      if (violates && cluster_.kubernetes().victim_stops_at_first_violated_budget) break;
    }
    if (violates) std::rotate(removed_.begin() + static_cast<std::ptrdiff_t>(violating++), pod, pod + 1);
  }
  return violating;
}

}  // namespace stowage::engine
