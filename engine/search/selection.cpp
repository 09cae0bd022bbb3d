#include "engine/search/selection.h"

#include <algorithm>
#include <cassert>
#include <numeric>

namespace stowage::engine {

std::size_t draw(const SchedulerOptions& options, const Pod& pod, std::size_t count) {
  if (!options.seed) return 0;
  KeyWriter key;
  key.write(*options.seed, pod.ns.view(), pod.name.view());
  return KeyHash()(key.bytes()) % count;
}

NodeIndex Selection::choose(const Plan& plan, const PodRecord& pod, const FilterResult& filtered) {
  // The leases must end with this call, also if a plugin throws.
  struct Release {
    ~Release() { scorers.clear(); }
    std::vector<ScoreSource>& scorers;
  } const release{scorers_};

  assert(filtered.ranks && filtered.feasible_count > 0);
  const RankColumn& ranks = *filtered.ranks;
  if (scratch_.words() != filtered.feasible->words()) scratch_.reset(state_.cluster.nodes().size());
  gather_scorers(plan, filtered);
  if (scorers_.empty() && !state_.options.seed) {
    return filtered.feasible == &ranks.passed() ? best_of(ranks, ranks.passed(), 0).node
                                                : best_of_narrowed(plan, ranks, *filtered.feasible);
  }

  cohorts_.start(*filtered.feasible, filtered.feasible_count);
  for (const ScoreSource& source : scorers_) {
    if (source.column) {
      source.column->split(cohorts_);
    } else {
      source.prepared->scorer().split(cohorts_);
    }
  }
  cohorts_.finish();
  award_bonuses(filtered);
  const Winner winner = find_winner(ranks);
  return state_.options.seed ? draw_among_equals(ranks, winner.total, pod) : winner.node;
}

RankColumn::Best Selection::best_of(const RankColumn& ranks, const NodeSet& nodes, std::int64_t floor) {
  return fetch_runner_up(ranks.best_of(nodes, floor, scratch_));
}

RankColumn::Best Selection::fetch_runner_up(RankColumn::Best best) const {
  if (best.runner_up != kNoNode) state_.cluster.node(best.runner_up).prefetch_to_bind();
  return best;
}

// If a filter such as anti-affinity excludes the column's best nodes, best_of() visits most blocks. The next
// replica can resume the search instead: if the feasible set has only shrunk, and has lost the one node that
// changed, any node of equal score lies after the last winner. If there is none, it searches afresh. The
// benchmark `place/anti-affinity` shows the gain.
NodeIndex Selection::best_of_narrowed(const Plan& plan, const RankColumn& ranks, const NodeSet& nodes) {
  const Journal& journal = state_.cluster.pods_journal();
  RankColumn::Best best;
  if (plan.ranks != nullptr && plan.ranks == last_.slot && state_.cache.is_enabled()) {
    const auto changed = journal.since(last_.version);
    if (changed && changed->size() == 1 && !nodes.contains(changed->front()) &&
        nodes.is_within(last_.nodes)) {
      best = fetch_runner_up(ranks.next_equal(nodes, last_.best));
    }
  }
  if (best.node == kNoNode) best = best_of(ranks, nodes, 0);
  last_.slot = plan.ranks;
  last_.version = journal.version();
  last_.nodes = nodes;
  last_.best = best;
  return best.node;
}

// Leaves out the cached scores that are the same on every node.
void Selection::gather_scorers(const Plan& plan, const FilterResult& filtered) {
  const Version spec_version = state_.cluster.spec_journal().version();
  for (PreparedRule* prepared : plan.other_scorers) {
    if (prepared->flat_at == spec_version) continue;
    SchedulerState::Lease<ScoreColumn> column =
        prepared->scores != nullptr ? state_.scores(*prepared) : SchedulerState::Lease<ScoreColumn>();
    const bool is_partial = prepared->plugin->info.scores_only_feasible_nodes;
    if (column && is_partial) {
      state_.cache.modify(column).score_missing(
          prepared->scorer(), {state_.cluster, *filtered.feasible, filtered.feasible_count});
    }
    if (column && column->is_flat()) {
      std::int64_t score = column->at(filtered.feasible->first());
      prepared->scorer().normalise({&score, 1});
      require_valid_score(*prepared->plugin, score);
      if (!is_partial && prepared->reads_only_spec() && state_.cache.is_enabled())
        prepared->flat_at = spec_version;
      continue;
    }
    scorers_.push_back({prepared, std::move(column)});
  }
}

void Selection::award_bonuses(const FilterResult& filtered) {
  constexpr std::size_t kNodesPerShard = 2048;
  const std::span<const NodeIndex> nodes = cohorts_.representatives();
  const Scored scored{state_.cluster, *filtered.feasible, filtered.feasible_count};
  raw_.resize(nodes.size());
  bonuses_.assign(nodes.size(), 0);
  for (const ScoreSource& source : scorers_) {
    const Scorer& scorer = source.prepared->scorer();
    if (source.column) {
      for (std::size_t i = 0; i < nodes.size(); ++i) raw_[i] = source.column->at(nodes[i]);
    } else if (nodes.size() <= kNodesPerShard) {
      scorer.score(scored, nodes, raw_.data());
    } else {
      state_.workers().for_each_shard(nodes.size(), kNodesPerShard, [&](std::size_t begin, std::size_t end) {
        scorer.score(scored, nodes.subspan(begin, end - begin), &raw_[begin]);
      });
    }
    scorer.normalise(raw_);
    const ActivePlugin& plugin = *source.prepared->plugin;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (!is_valid_score(raw_[i])) require_valid_score(plugin, raw_[i]);
      bonuses_[i] += raw_[i] * plugin.weight;
    }
  }
}

Selection::Winner Selection::find_winner(const RankColumn& ranks) {
  const std::span<NodeSet* const> groups = cohorts_.groups();
  const std::span<const NodeIndex> nodes = cohorts_.representatives();
  Winner winner;
  const auto offer = [&](NodeIndex node, std::int64_t total) {
    if (total > winner.total || (total == winner.total && node < winner.node)) winner = {node, total};
  };
  for (std::size_t i = groups.size(); i < nodes.size(); ++i)
    offer(nodes[i], bonuses_[i] + ranks.at(nodes[i]));

  group_order_.resize(groups.size());
  std::iota(group_order_.begin(), group_order_.end(), 0);
  std::sort(group_order_.begin(), group_order_.end(),
            [&](std::size_t a, std::size_t b) { return bonuses_[a] > bonuses_[b]; });
  for (std::size_t i = 0; i < group_order_.size();) {
    const std::int64_t bonus = bonuses_[group_order_[i]];
    if (bonus + ranks.bound() < winner.total) break;
    NodeSet& merged = *groups[group_order_[i]];
    for (++i; i < group_order_.size() && bonuses_[group_order_[i]] == bonus; ++i)
      merged.unite(*groups[group_order_[i]]);
    const RankColumn::Best best = best_of(ranks, merged, winner.total - bonus);
    if (best.node != kNoNode) offer(best.node, bonus + best.sum);
  }
  return winner;
}

NodeIndex Selection::draw_among_equals(const RankColumn& ranks, std::int64_t total, const PodRecord& pod) {
  const std::span<NodeSet* const> groups = cohorts_.groups();
  const std::span<const NodeIndex> nodes = cohorts_.representatives();
  NodeSet& equals = cohorts_.scratch();
  equals.clear();
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (i < groups.size()) {
      ranks.find_equal(*groups[i], total - bonuses_[i], scratch_);
      equals.unite(scratch_);
    } else if (bonuses_[i] + ranks.at(nodes[i]) == total) {
      equals.insert(nodes[i]);
    }
  }
  return equals.nth(draw(state_.options, *pod.pod, equals.count()));
}

}  // namespace stowage::engine
