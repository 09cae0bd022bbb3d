#include <algorithm>

#include "model/policy.h"
#include "tests/plain/attempt.h"
#include "tests/plain/devices.h"

namespace stowage::plain {
namespace {

bool is_more_important(const PodState* a, const PodState* b) {
  if (a->pod->priority() != b->pod->priority()) return a->pod->priority() > b->pod->priority();
  return a->start_time != b->start_time ? a->start_time < b->start_time : a->name() < b->name();
}

}  // namespace

std::vector<ObjectName> budgets_of(const World& world, const Pod& pod) {
  std::vector<ObjectName> names;
  world.objects.for_each_in<model::PodDisruptionBudget>(
      pod.ns, [&](const model::PodDisruptionBudget& budget) {
        if (pod.labels.empty() || !model::matches(budget.selector, pod.labels)) return;
        if (budget.selector->requirements.empty() || std::ranges::count(budget.disrupted_pods, pod.name) > 0)
          return;
        names.push_back({budget.ns, budget.name});
      });
  return names;
}

bool Attempt::could_be_helped(const NodeInfo& node) const {
  const auto failure = finding_.failures.find(node.node->name);
  return failure != finding_.failures.end() && !failure->second.unresolvable;
}

std::string Attempt::ineligibility() const {
  if (incoming_.pod->spec->preemption_policy == model::PreemptionPolicy::Never) {
    return "not eligible due to preemptionPolicy=Never.";
  }
  const NodeInfo* nominated = nominated_node();
  if (nominated == nullptr || !could_be_helped(*nominated)) return "";
  for (const PodState* other : nominated->pods) {
    const Pod& pod = *other->pod;
    if (pod.priority() < incoming_.pod->priority() && pod.terminating && pod.status.preempted_by_scheduler) {
      return "not eligible due to a terminating pod on the nominated node.";
    }
  }
  return "";
}

Verdict Attempt::select_victims(Candidate& candidate) const {
  NodeInfo trial = *candidate.node;
  std::vector<const PodState*> removed;
  for (const PodState* other : candidate.node->pods) {
    if (other->pod->priority() >= incoming_.pod->priority()) continue;
    trial.remove(*other);
    removed.push_back(other);
  }
  if (removed.empty()) return Verdict::never("No preemption victims found for incoming pod");
  if (Verdict verdict = filter(trial); !verdict.passed()) return verdict;

  std::sort(removed.begin(), removed.end(), is_more_important);
  std::map<ObjectName, int> charged;
  std::set<const PodState*> violating;
  for (const PodState* other : removed) {
    for (const ObjectName& name : budgets_of(world_, trial.stored(*other))) {
      const auto* budget = world_.objects.find<model::PodDisruptionBudget>(name.ns, name.name);
      if (++charged[name] <= budget->disruptions_allowed) continue;
      violating.insert(other);
      if (world_.release.victim_stops_at_first_violated_budget) break;
    }
  }
  for (const bool violates : {true, false}) {
    for (const PodState* other : removed) {
      if (violating.contains(other) != violates) continue;
      trial.add(*other);
      if (filter(trial).passed()) continue;
      trial.remove(*other);
      candidate.victims.push_back(other);
      candidate.violations += violates;
    }
  }
  std::sort(candidate.victims.begin(), candidate.victims.end(), is_more_important);
  return {};
}

std::string Attempt::preempt() {
  if (std::string reason = ineligibility(); !reason.empty()) return reason;

  std::int64_t wanted =
      std::ranges::count_if(nodes_, [&](const NodeInfo& node) { return could_be_helped(node); });
  if (profile_.percentage_of_nodes_to_score) {
    const auto [percentage, absolute] = profile_.args.preemption;
    wanted = std::min(wanted, std::max<std::int64_t>(wanted * percentage / 100, absolute));
  }
  std::vector<Candidate> clean;
  std::vector<Candidate> violating;
  std::map<std::string, std::size_t> reasons;
  std::vector<std::string> errors;
  for (const NodeInfo& node : nodes_) {
    if (!clean.empty() && std::ssize(clean) + std::ssize(violating) >= wanted) break;
    Candidate candidate{&node};
    Verdict verdict = Verdict::never("Preemption is not helpful for scheduling");
    try {
      if (could_be_helped(node)) verdict = select_victims(candidate);
    } catch (const FilterError& error) {
      if (std::ranges::count(errors, error.message) == 0) errors.push_back(error.message);
    }
    for (const std::string& reason : verdict.reasons) ++reasons[reason];
    if (verdict.passed() && candidate.victims.empty()) {
      errors.push_back("expected at least one victim pod on node \"" + node.node->name.str() + "\"");
    }
    std::vector<Candidate>& list = candidate.violations == 0 ? clean : violating;
    if (!candidate.victims.empty() && std::ssize(list) < wanted) list.push_back(candidate);
  }
  const std::vector<Candidate>& candidates = clean.empty() ? violating : clean;
  if (candidates.empty() && !errors.empty()) {
    std::string all;
    for (const std::string& error : errors) all += (all.empty() ? "" : ", ") + error;
    return errors.size() == 1 ? all : "[" + all + "]";
  }
  if (candidates.empty()) {
    finding_.loses_nomination = true;
    return summary(nodes_.size(), reasons);
  }

  const auto rungs = [](const Candidate& candidate) {
    std::int64_t sum = 0;
    for (const PodState* victim : candidate.victims) sum += victim->pod->priority() + (std::int64_t{1} << 31);
    const PodState& first = *candidate.victims.front();
    return std::tuple(candidate.violations, first.pod->priority(), sum, candidate.victims.size(),
                      -first.start_time, candidate.node->node->name);
  };
  const Candidate* best = &candidates.front();
  for (const Candidate& candidate : candidates) {
    if (rungs(candidate) < rungs(*best)) best = &candidate;
  }
  finding_.preemption_node = best->node->node->name;
  for (const PodState* victim : best->victims) finding_.victims.push_back(victim->pod);
  reserve(*best->node);
  return "";
}

}  // namespace stowage::plain
