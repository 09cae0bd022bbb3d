#include "engine/failure/victims.h"

#include <algorithm>
#include <tuple>

#include "engine/framework/attempt_error.h"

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
    cost.priority_sum += weight_of(victim->priority);
    if (victim->priority > oldest->priority ||
        (victim->priority == oldest->priority && victim->start_time < oldest->start_time)) {
      oldest = victim;
    }
  }
  cost.earliness = -oldest->start_time;
  return cost;
}

EvictionEffects EvictionEffects::of(const Plan& plan, const PodRecord& pod) {
  EvictionEffects effects;
  for (std::size_t i = 0; i < std::min<std::size_t>(plan.filters.size(), 64); ++i) {
    const PreparedRule& prepared = *plan.filters[i];
    const EvictionEffect effect = prepared.plugin->info.reads == Reads::node_spec
                                      ? EvictionEffect::none
                                      : prepared.filter().effect_of_evicting_below(pod.priority);
    effects.all_keep_passing &= effect != EvictionEffect::any;
    if (effect != EvictionEffect::none) continue;
    effects.unmoved |= FilterBits{1} << i;
    if (effects.all_keep_passing) effects.final_failures |= FilterBits{1} << i;
  }
  effects.all_keep_passing &= plan.filters.size() <= 64;
  return effects;
}

TrialResult VictimSearch::run(const NodeRecord& record) {
  removed_.clear();
  for (const PodRecord* pod : record.pods) {
    if (pod->priority < priority_) removed_.push_back(pod);
  }
  if (removed_.empty()) return TrialResult::no_victims;
  node_.copy(NodeView(record));
  std::for_each(removed_.rbegin(), removed_.rend(), [&](const PodRecord* pod) { node_.remove(*pod); });
  try {
    remaining_ = filter_.check_without_victims(node_.view(), unmoved_, false);
  } catch (const FilterError& error) {
    error_ = error.what();
    return TrialResult::error;
  }
  if (remaining_.failed()) return TrialResult::still_fails;

  violating_ = order_.sort(removed_);
  victims_.clear();
  budget_violations_ = 0;
  for (std::size_t i = 0; i < removed_.size(); ++i) {
    node_.add(*removed_[i]);
    if (!filter_.check_without_victims(node_.view(), unmoved_, true).failed()) continue;
    node_.remove(*removed_[i]);
    victims_.push_back(removed_[i]);
    if (i < violating_) ++budget_violations_;
  }
  if (budget_violations_ > 0 && cluster_.kubernetes().victims_are_sorted_after_reprieve)
    std::sort(victims_.begin(), victims_.end(), is_more_important);
  return victims_.empty() ? TrialResult::all_reprieved : TrialResult::candidate;
}

// After the sort, this is upstream's filterPodsWithPDBViolation.
std::size_t ReprieveOrder::sort(std::vector<const PodRecord*>& pods) {
  // Pods that started in the same second are ordered by name.
  for (const PodRecord* pod : pods) parallel::prefetch_line(pod);
  for (const PodRecord* pod : pods) parallel::prefetch(pod->pod->name);
  for (const PodRecord* pod : pods) pod->pod->name.prefetch_text();
  budgets_.prefetch(pods);
  std::sort(pods.begin(), pods.end(), is_more_important);
  charges_.clear();
  if (budgets_.empty()) return 0;
  std::size_t violating = 0;
  for (auto pod = pods.begin(); pod != pods.end(); ++pod) {
    bool violates = false;
    for (const model::PodDisruptionBudget* budget : budgets_.of(**pod)) {
      charges_.push_back(budget);
      violates |= std::count(charges_.begin(), charges_.end(), budget) > budget->disruptions_allowed;
      if (violates && cluster_.kubernetes().victim_stops_at_first_violated_budget) break;
    }
    if (violates) std::rotate(pods.begin() + static_cast<std::ptrdiff_t>(violating++), pod, pod + 1);
  }
  return violating;
}

}  // namespace stowage::engine
