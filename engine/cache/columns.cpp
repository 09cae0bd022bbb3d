#include "engine/cache/columns.h"

#include <algorithm>

#include "engine/cluster/cohorts.h"

namespace stowage::engine {

namespace {

// Calls `visit(nodes)` with the live nodes, 64 indices at a time. Ahead of that it prefetches each NodeRecord
// and then its Node, which the rules read.
template <class Visit>
void for_each_live_word(const Refresh& refresh, Visit visit) {
  const Cluster& cluster = refresh.cluster;
  const NodeSet& live = cluster.live();
  for_each_tile(refresh.workers, live.words(), true, [&](std::size_t begin, std::size_t end) {
    const auto each_node = [&](auto step) {
      return [&, step](std::size_t word) {
        live.for_each_in_words(begin + word, begin + word + 1,
                               [&](NodeIndex node) { step(cluster.node(node)); });
      };
    };
    parallel::pipeline(end - begin, 1, each_node([](const NodeRecord& record) { record.prefetch_to_read(); }),
                       each_node([](const NodeRecord& record) { parallel::prefetch(record.node->taints); }),
                       [&](std::size_t word) { visit(WordNodes(live, begin + word).list()); });
  });
}

}  // namespace

void VerdictColumn::update(const PreparedRule& prepared, const Refresh& refresh) {
  const Cluster& cluster = refresh.cluster;
  const Filter& filter = prepared.filter();
  const auto passes = [&](const NodeRecord& record) {
    const Verdict verdict = filter.check(NodeView(record));
    if (verdict.is_error) {
      errors_.insert(record.index);
      has_errors_ = true;
    }
    return verdict.passed();
  };
  if (refresh.changed) {
    for (const NodeIndex node : *refresh.changed) {
      if (errors() != nullptr) errors_.erase(node);
      passed_.assign(node, cluster.live().contains(node) && passes(cluster.node(node)));
    }
    return;
  }
  passed_ = cluster.live();
  if (prepared.plugin->info.has_error_verdicts) errors_.reset(cluster.nodes().size());
  has_errors_ = false;
  // A check is so short that the fetching ahead must share its loop.
  for_each_tile(refresh.workers, passed_.words(), true, [&](std::size_t begin, std::size_t end) {
    constexpr std::size_t kAhead = 12;
    const std::span<const NodeRecord* const> records = cluster.nodes();
    const std::size_t last = std::min(end * kWordBits, records.size());
    for (std::size_t i = begin * kWordBits; i < last; ++i) {
      if (i + 2 * kAhead < last) parallel::prefetch_line(&records[i + 2 * kAhead]->node);
      if (i + kAhead < last && records[i + kAhead]->live)
        parallel::prefetch(records[i + kAhead]->node->taints);
      if (records[i]->live && !passes(*records[i])) passed_.erase(static_cast<NodeIndex>(i));
    }
  });
}

void ScoreColumn::update(const PreparedRule& prepared, const Refresh& refresh) {
  const Cluster& cluster = refresh.cluster;
  const Scored all{cluster, cluster.live(), cluster.node_count()};
  const bool scores_all = !prepared.plugin->info.scores_only_feasible_nodes;
  if (refresh.changed) {
    for (const NodeIndex& node : *refresh.changed) {
      leave_group(node);
      if (!scores_all || !cluster.live().contains(node)) continue;
      prepared.scorer().score(all, {&node, 1}, &scores_[raw(node)]);
      join_group(node);
    }
    return;
  }
  known_.reset(cluster.nodes().size());
  scores_.resize(cluster.nodes().size());
  groups_.clear();
  is_scattered_ = false;
  if (!scores_all) return;
  for_each_live_word(refresh, [&](std::span<const NodeIndex> nodes) {
    std::int64_t values[kWordBits];
    prepared.scorer().score(all, nodes, values);
    for (std::size_t i = 0; i < nodes.size(); ++i) scores_[raw(nodes[i])] = values[i];
  });
  cluster.live().for_each([&](NodeIndex node) { join_group(node); });
}

void ScoreColumn::score_missing(const Scorer& scorer, const Scored& feasible) {
  if (feasible.nodes.is_within(known_)) return;
  feasible.nodes.for_each([&](NodeIndex node) {
    if (has(node)) return;
    scorer.score(feasible, {&node, 1}, &scores_[raw(node)]);
    join_group(node);
  });
}

void ScoreColumn::join_group(NodeIndex node) {
  known_.insert(node);
  if (is_scattered_) return;
  auto group =
      std::find_if(groups_.begin(), groups_.end(), [&](const Group& one) { return one.score == at(node); });
  if (group == groups_.end()) {
    if (groups_.size() == kMostGroups) {
      is_scattered_ = true;
      groups_.clear();
      return;
    }
    group = groups_.insert(group, {at(node), NodeSet(scores_.size())});
  }
  group->nodes.insert(node);
  ++group->size;
}

void ScoreColumn::leave_group(NodeIndex node) {
  known_.erase(node);
  const auto group = std::find_if(groups_.begin(), groups_.end(),
                                  [&](const Group& one) { return one.nodes.contains(node); });
  if (group == groups_.end()) return;
  group->nodes.erase(node);
  if (--group->size == 0) groups_.erase(group);
}

void ScoreColumn::split(Cohorts& cohorts) const {
  if (is_scattered_) {
    cohorts.isolate_all();
    return;
  }
  cohorts.begin_partition();
  for (std::size_t i = 1; i < groups_.size(); ++i) cohorts.add_part(groups_[i].nodes);
}

std::size_t ScoreColumn::memory_bytes() const {
  return known_.memory_bytes() + scores_.capacity() * sizeof(std::int64_t) +
         (groups_.empty() ? 0 : groups_.size() * groups_[0].nodes.memory_bytes());
}

}  // namespace stowage::engine
