#include "engine/failure/preemption.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <numeric>

#include "engine/search/selection.h"

namespace stowage::engine {
namespace {

std::string no_victim_error(const Symbol& node) {
  return "expected at least one victim pod on node \"" + node.str() + '"';
}

// The positions in the diagnosis of the candidates that upstream would have come across.
std::vector<std::uint32_t> candidate_positions(const Profile& profile, const Diagnosis& diagnosis) {
  const std::vector<TrialResult>& results = diagnosis.results;
  std::size_t wanted = results.size();
  if (profile.percentage_of_nodes_to_score) {
    const std::size_t tried =
        results.size() - std::count(results.begin(), results.end(), TrialResult::not_helpful);
    const auto share =
        tried * static_cast<std::size_t>(profile.preemption.min_candidate_nodes_percentage) / 100;
    wanted = std::min(tried, std::max<std::size_t>(share, profile.preemption.min_candidate_nodes_absolute));
  }
  std::vector<std::uint32_t> positions;
  std::size_t violating = 0;
  for (std::uint32_t i = 0; i < results.size(); ++i) {
    if (results[i] != TrialResult::candidate) continue;
    const bool violates = diagnosis.costs[i].budget_violations > 0;
    if ((violates ? violating : positions.size() - violating) < wanted) {
      positions.push_back(i);
      violating += violates ? 1 : 0;
    }
    if (positions.size() > violating && positions.size() >= wanted) break;
  }
  return positions;
}

// Upstream reports the errors of trials, each text once, only if there is no candidate. It takes a trial that
// needed no victim for one.
void throw_trial_errors(const Cluster& cluster, const Diagnosis& diagnosis, VictimSearch& search) {
  absl::flat_hash_set<std::string> seen;
  std::string errors;
  for (std::size_t i = 0; i < diagnosis.nodes.size(); ++i) {
    const TrialResult result = diagnosis.results[i];
    if (result != TrialResult::all_reprieved && result != TrialResult::error) continue;
    const NodeRecord& record = cluster.node(diagnosis.nodes[i]);
    if (result == TrialResult::error) search.run(record);
    const std::string text = result == TrialResult::error ? search.error() : no_victim_error(record.name);
    if (seen.insert(text).second) errors += (errors.empty() ? "" : ", ") + text;
  }
  if (!seen.empty()) throw AttemptError(seen.size() == 1 ? errors : '[' + errors + ']');
}

bool vets_victims(const Extender& extender, const Pod& pod) {
  return !extender.config().preempt_verb.empty() && extender.is_interested(pod);
}

void ask_extender(const Extender& extender, const SchedulerState& state, const Pod& pod,
                  std::vector<Candidate>& candidates) {
  const Cluster& cluster = state.cluster;
  std::vector<Extender::Victims> offer;
  for (const Candidate& candidate : candidates) {
    const NodeRecord& record = cluster.node(candidate.node);
    Extender::Victims& entry = offer.emplace_back();
    entry.node = record.node.get();
    entry.budget_violations = candidate.cost.budget_violations;
    for (const PodRecord* victim : candidate.victims) entry.pods.push_back(victim->pod.get());
    for (const PodRecord* resident : record.pods) entry.residents.push_back(resident->pod.get());
  }
  std::vector<Extender::Victims> reply;
  try {
    reply = extender.preempt(pod, offer);
  } catch (const AttemptError& error) {
    if (!extender.config().ignorable) throw;
    state.pass_over(error);
    return;
  }
  candidates.clear();
  for (const Extender::Victims& entry : reply) {
    const NodeRecord& record = *cluster.find_node(entry.node->name);
    if (entry.pods.empty()) {
      if (extender.config().ignorable) continue;
      throw AttemptError(no_victim_error(record.name));
    }
    Candidate& candidate = candidates.emplace_back();
    candidate.node = record.index;
    for (const Pod* victim : entry.pods) {
      const PodRecord* resident =
          *std::find_if(record.pods.begin(), record.pods.end(),
                        [&](const PodRecord* one) { return one->pod.get() == victim; });
      if (std::count(candidate.victims.begin(), candidate.victims.end(), resident) == 0)
        candidate.victims.push_back(resident);
    }
    candidate.cost = EvictionCost::of(candidate.victims, entry.budget_violations);
  }
}

}  // namespace

std::optional<std::string> why_not_eligible(const PodRecord& pod, const FilterResult& filtered) {
  if (pod.pod->spec->preemption_policy == model::PreemptionPolicy::Never) {
    return "not eligible due to preemptionPolicy=Never.";
  }
  if (filtered.nominated_node_is_hopeless || !awaits_victims(pod)) return std::nullopt;
  return "not eligible due to a terminating pod on the nominated node.";
}

bool awaits_victims(const PodRecord& pod) {
  if (pod.nominated == nullptr || !pod.nominated->live) return false;
  return std::any_of(pod.nominated->pods.begin(), pod.nominated->pods.end(), [&](const PodRecord* other) {
    return other->priority < pod.priority && other->pod->terminating &&
           other->pod->status.preempted_by_scheduler;
  });
}

Candidates find_candidates(SchedulerState& state, const Plan& plan, const PodRecord& pod,
                           const Diagnosis& diagnosis, bool all) {
  const Cluster& cluster = state.cluster;
  const auto& extenders = state.options.extenders;
  const std::uint32_t cheapest =
      std::accumulate(diagnosis.cheapest.begin(), diagnosis.cheapest.end(), Diagnosis::kNone,
                      [&](std::uint32_t a, std::uint32_t b) { return diagnosis.better(a, b); });
  NodeFilter filter(plan, pod, state.profiles);
  VictimSearch search(filter, pod, cluster, BudgetIndex::current(state.cluster));
  if (cheapest == Diagnosis::kNone) {
    throw_trial_errors(cluster, diagnosis, search);
    return {};
  }
  const bool wants_one = !all && std::none_of(extenders.begin(), extenders.end(), [&](const auto& extender) {
    return vets_victims(*extender, *pod.pod);
  });
  const bool cheapest_wins = wants_one && !state.options.seed && !plan.profile->percentage_of_nodes_to_score;
  std::vector<std::uint32_t> positions =
      cheapest_wins ? std::vector{cheapest} : candidate_positions(*plan.profile, diagnosis);
  if (wants_one && !positions.empty()) {
    const std::vector<EvictionCost>& costs = diagnosis.costs;
    const std::uint32_t first =
        *std::min_element(positions.begin(), positions.end(),
                          [&](std::uint32_t a, std::uint32_t b) { return costs[a] < costs[b]; });
    if (state.options.seed) {
      std::erase_if(positions, [&](std::uint32_t i) { return costs[i] != costs[first]; });
      positions = {positions[draw(state.options, *pod.pod, positions.size())]};
    } else {
      positions = {first};
    }
  }

  // A diagnosis keeps costs but no victims, so these few trials run again.
  Candidates found;
  for (const std::uint32_t i : positions) {
    if (search.run(cluster.node(diagnosis.nodes[i])) != TrialResult::candidate) continue;
    found.best.push_back({diagnosis.nodes[i], search.victims(), diagnosis.costs[i]});
  }
  for (const std::shared_ptr<const Extender>& extender : extenders) {
    if (!found.best.empty() && vets_victims(*extender, *pod.pod))
      ask_extender(*extender, state, *pod.pod, found.best);
  }
  found.removed_by_extenders = found.best.empty() && !positions.empty();
  if (found.best.size() < 2) return found;

  std::sort(found.best.begin(), found.best.end(), [](const Candidate& a, const Candidate& b) {
    return std::tie(a.cost, a.node) < std::tie(b.cost, b.node);
  });
  const auto equals = std::count_if(found.best.begin(), found.best.end(),
                                    [&](const Candidate& one) { return one.cost == found.best[0].cost; });
  const auto drawn = found.best.begin() + static_cast<std::ptrdiff_t>(draw(state.options, *pod.pod, equals));
  std::rotate(found.best.begin(), drawn, drawn + 1);
  return found;
}

void evict(Cluster& cluster, const std::vector<const PodRecord*>& victims) {
  for (const PodRecord* victim : victims) {
    for (const model::PodDisruptionBudget* budget : BudgetIndex::current(cluster).of(*victim)) {
      if (budget->disruptions_allowed <= 0) continue;
      auto lowered = std::make_shared<model::PodDisruptionBudget>(*budget);
      --lowered->disruptions_allowed;
      cluster.put(std::move(lowered));
    }
    cluster.remove_pod(victim->id);
  }
}

void drop_lower_nominations(Cluster& cluster, NodeIndex node, const PodRecord& preemptor) {
  const std::vector<const PodRecord*> nominees = cluster.node(node).nominees;
  for (const PodRecord* nominee : nominees) {
    if (nominee->priority < preemptor.priority) cluster.nominate(nominee->id, {});
  }
}

}  // namespace stowage::engine
