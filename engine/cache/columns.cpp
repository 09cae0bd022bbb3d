#include "engine/cache/columns.h"

#include <algorithm>

#include "engine/cluster/cohorts.h"

namespace stowage::engine {

void for_each_tile(const parallel::Workers& workers, std::size_t words, bool is_heavy,
                   const parallel::Workers::Shard& visit) {
  // Waking a thread takes about as long as a vector kernel needs for 16,000 nodes, or plain code for 2,000.
  const std::size_t tile = is_heavy ? 16 : Tile::kMaxWords;
  if (words > 2 * tile) {
    workers.for_each_shard(words, tile, visit);
    return;
  }
  for (std::size_t begin = 0; begin < words; begin += tile) visit(begin, std::min(words, begin + tile));
}

namespace {

// Calls `visit(nodes)` with the live nodes of each word. Spec rules read the node's object, which is two
// loads away.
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

void VerdictColumn::update(const Rule& rule, const Refresh& refresh) {
  const Cluster& cluster = refresh.cluster;
  if (refresh.changed) {
    for (const NodeIndex node : *refresh.changed) {
      passed_.assign(node,
                     cluster.live().contains(node) && rule.check(NodeView(cluster.node(node))).passed());
    }
    return;
  }
  passed_ = cluster.live();
  for_each_live_word(refresh, [&](std::span<const NodeIndex> nodes) {
    std::uint8_t passes[kWordBits];
    std::fill_n(passes, kWordBits, 1);
    rule.filter(cluster, nodes, passes);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (passes[i] == 0) passed_.erase(nodes[i]);
    }
  });
}

void ScoreColumn::update(const Rule& rule, const Refresh& refresh) {
  const Cluster& cluster = refresh.cluster;
  const Scored all{cluster, cluster.live(), cluster.node_count()};
  if (refresh.changed) {
    for (const NodeIndex& node : *refresh.changed) {
      leave_group(node);
      if (!cluster.live().contains(node)) continue;
      rule.score(all, {&node, 1}, &scores_[raw(node)]);
      join_group(node);
    }
    return;
  }
  scores_.resize(cluster.nodes().size());
  for_each_live_word(refresh, [&](std::span<const NodeIndex> nodes) {
    std::int64_t values[kWordBits];
    rule.score(all, nodes, values);
    for (std::size_t i = 0; i < nodes.size(); ++i) scores_[raw(nodes[i])] = values[i];
  });
  groups_.clear();
  is_scattered_ = false;
  cluster.live().for_each([&](NodeIndex node) { join_group(node); });
}

void ScoreColumn::join_group(NodeIndex node) {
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
  return scores_.capacity() * sizeof(std::int64_t) +
         (groups_.empty() ? 0 : groups_.size() * groups_[0].nodes.memory_bytes());
}

}  // namespace stowage::engine
