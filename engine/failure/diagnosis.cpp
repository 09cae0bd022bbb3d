#include "engine/failure/diagnosis.h"

#include <algorithm>

namespace stowage::engine {
namespace {

void size_for_nodes(Diagnosis& diagnosis, bool with_trials) {
  const std::size_t size = diagnosis.nodes.size();
  diagnosis.has_trials = with_trials;
  diagnosis.failures.resize(size);
  if (!with_trials) return;
  diagnosis.results.resize(size);
  diagnosis.remaining.resize(size);
  diagnosis.costs.resize(size);
  diagnosis.cheapest.resize((size + Diagnosis::kBlock - 1) / Diagnosis::kBlock);
}

void find_cheapest(Diagnosis& diagnosis, std::size_t block) {
  const std::size_t end = std::min(diagnosis.nodes.size(), (block + 1) * Diagnosis::kBlock);
  std::uint32_t best = Diagnosis::kNone;
  for (auto i = static_cast<std::uint32_t>(block * Diagnosis::kBlock); i < end; ++i) {
    if (diagnosis.results[i] == TrialResult::candidate) best = diagnosis.better(best, i);
  }
  diagnosis.cheapest[block] = best;
}

void list_every_node(Diagnosis& diagnosis, const Cluster& cluster) {
  diagnosis.nodes.resize(cluster.nodes().size());
  for (std::size_t i = 0; i < diagnosis.nodes.size(); ++i) diagnosis.nodes[i] = static_cast<NodeIndex>(i);
}

}  // namespace

Version Diagnoses::remote_version(const Plan& plan) const {
  Version version = state_.cluster.objects().version(Kind::PodDisruptionBudget);
  for (const PreparedRule* prepared : plan.filters) {
    version += prepared->plugin->objects_version(state_.cluster);
    if (prepared->plugin->info.reads == Reads::counts)
      version += prepared->filter().remote_version(state_.cluster);
  }
  return version;
}

const Diagnosis& Diagnoses::diagnose(const Plan& plan, const PodRecord& pod, const FilterResult& filtered,
                                     bool with_trials) {
  const Cluster& cluster = state_.cluster;
  if (!is_shareable(state_, plan, pod, filtered)) {
    if (filtered.is_whole) {
      list_every_node(unkept_, cluster);
    } else {
      unkept_.nodes = filtered.failed;
      for (const FilterResult::Rejection& rejection : filtered.rejections)
        unkept_.nodes.push_back(rejection.node);
      std::sort(unkept_.nodes.begin(), unkept_.nodes.end());
    }
    size_for_nodes(unkept_, with_trials);
    examine(plan, pod, unkept_, std::nullopt, filtered);
    return unkept_;
  }

  Kept& kept = kept_for(plan, pod);
  const Journal& journal = cluster.pods_journal();
  const std::optional<Version> since = std::exchange(kept.version, std::nullopt);
  const Version remote = remote_version(plan);
  std::optional<std::span<const NodeIndex>> changed;
  if (since && kept.remote_version == remote && kept.diagnosis.has_trials == with_trials) {
    changed = journal.since(*since);
    if (changed && changed->size() > cluster.nodes().size() / 4 + 8) changed.reset();
  }
  if (!changed) {
    list_every_node(kept.diagnosis, cluster);
    size_for_nodes(kept.diagnosis, with_trials);
  }
  examine(plan, pod, kept.diagnosis, changed, filtered);
  kept.version = journal.version();
  kept.remote_version = remote;
  return kept.diagnosis;
}

// A diagnosis tries every node, and then serves the class while the remote version stays. So it is made once
// the searches that it would have saved have cost about as much.
BoundedSearchResult Diagnoses::try_bounds(const Plan& plan, const PodRecord& pod,
                                          const FilterResult& filtered) {
  constexpr auto kUndecided = BoundedSearchResult::Outcome::undecided;
  if (!may_search_by_bounds(state_, plan, filtered)) return {.outcome = kUndecided};
  const std::size_t most_trials = state_.cluster.node_count() / 2 + Diagnosis::kBlock;
  std::size_t spent_alone = 0;
  std::size_t* spent = &spent_alone;
  if (is_shareable(state_, plan, pod, filtered)) {
    Kept& kept = kept_for(plan, pod);
    const Version remote = remote_version(plan);
    if (kept.version && kept.diagnosis.has_trials && kept.remote_version == remote)
      return {.outcome = kUndecided};
    if (std::exchange(kept.bounded_at, remote) != remote) kept.bounded_trials = 0;
    spent = &kept.bounded_trials;
  }
  if (*spent > most_trials) return {.outcome = kUndecided};
  BoundedSearchResult result =
      search_by_bounds(state_, plan, pod, filtered, bounds_, room_trials_, most_trials - *spent);
  *spent += result.trials;
  return result;
}

Diagnoses::Kept& Diagnoses::kept_for(const Plan& plan, const PodRecord& pod) {
  auto at = std::find_if(kept_.begin(), kept_.end(), [&](const std::unique_ptr<Kept>& kept) {
    return kept->plan == &plan && kept->variant == plan.variant && kept->priority == pod.priority;
  });
  if (at == kept_.end()) {
    if (kept_.size() < kMostKept) kept_.push_back(std::make_unique<Kept>());
    at = kept_.end() - 1;
    (*at)->plan = &plan;
    (*at)->variant = plan.variant;
    (*at)->priority = pod.priority;
    (*at)->version.reset();
    (*at)->bounded_trials = 0;
  }
  std::rotate(kept_.begin(), at, at + 1);
  return *kept_.front();
}

// Examines all nodes of the diagnosis, or only those at `positions`. Those are given only for a diagnosis
// that lists every node, in which a position is a node index.
void Diagnoses::examine(const Plan& plan, const PodRecord& pod, Diagnosis& diagnosis,
                        std::optional<std::span<const NodeIndex>> positions, const FilterResult& filtered) {
  const Cluster& cluster = state_.cluster;
  NodeSet evictable;  // The nodes that an extender rejected, but not as unresolvable.
  if (!filtered.rejections.empty()) evictable.reset(cluster.nodes().size());
  for (const FilterResult::Rejection& rejection : filtered.rejections)
    evictable.assign(rejection.node, !rejection.unresolvable);

  const BudgetIndex& budgets = BudgetIndex::current(state_.cluster);
  // Where few nodes are examined, reading their pods is quicker than catching the bounds up.
  const bool has_bounds = diagnosis.has_trials && !positions && filtered.is_whole;
  if (has_bounds) bounds_.catch_up(cluster, budgets);
  const EvictionEffects effects =
      diagnosis.has_trials && state_.cache.is_enabled() ? EvictionEffects::of(plan, pod) : EvictionEffects{};
  const auto examine_range = [&](std::size_t begin, std::size_t end) {
    NodeFilter filter(plan, pod, state_.profiles, filtered.ranks ? &filtered.ranks->eligible : nullptr);
    VictimSearch search(filter, pod, cluster, budgets, effects);
    for (std::size_t n = begin; n < end; ++n) {
      if (positions && n > begin && (*positions)[n] == (*positions)[n - 1]) continue;
      const std::size_t i = positions ? raw((*positions)[n]) : n;
      const NodeRecord& record = cluster.node(diagnosis.nodes[i]);
      const Failure& failure = diagnosis.failures[i] =
          record.live ? filter.check(NodeView(record)) : Failure{};
      if (!diagnosis.has_trials) continue;
      const bool could_help = failure.failed() ? !failure.unresolvable
                                               : evictable.words() > 0 && evictable.contains(record.index);
      TrialResult& result = diagnosis.results[i] =
          could_help ? TrialResult::no_victims : TrialResult::not_helpful;
      if (!could_help || (has_bounds && !bounds_.has_pod_below(record.index, pod.priority))) continue;
      if (has_bounds && failure.failed() && has_filter(effects.final_failures, failure.filter) &&
          record.nominees.empty()) {
        result = TrialResult::still_fails;
        diagnosis.remaining[i] = failure;
        continue;
      }
      result = search.run(record);
      if (result == TrialResult::still_fails) diagnosis.remaining[i] = search.remaining();
      if (result == TrialResult::candidate)
        diagnosis.costs[i] = EvictionCost::of(search.victims(), search.budget_violations());
    }
  };
  if (positions) {
    examine_range(0, positions->size());
    if (!diagnosis.has_trials) return;
    for (const NodeIndex node : *positions) find_cheapest(diagnosis, raw(node) / Diagnosis::kBlock);
    return;
  }
  const std::size_t grain = Diagnosis::kBlock * (diagnosis.has_trials ? 2 : 32);
  state_.workers().for_each_shard(diagnosis.nodes.size(), grain, [&](std::size_t begin, std::size_t end) {
    examine_range(begin, end);
    for (std::size_t i = begin; i < end && diagnosis.has_trials; i += Diagnosis::kBlock)
      find_cheapest(diagnosis, i / Diagnosis::kBlock);
  });
}

}  // namespace stowage::engine
