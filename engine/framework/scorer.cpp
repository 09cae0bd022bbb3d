#include "engine/framework/scorer.h"

#include <algorithm>

#include "engine/cluster/cohorts.h"

namespace stowage::engine {
namespace {

std::int64_t score_without_pods(const NodeScorer& scorer, const NodeRecord& record) {
  NodeUsage usage;
  usage.set_allocatable(record.node->allocatable);
  NodeView view(record, usage, {}, {}, {});
  view.from_extender = true;
  return scorer.score_node(view);
}

}  // namespace

void Scorer::split(Cohorts& cohorts) const { cohorts.isolate_all(); }

void NodeScorer::score(const Scored& scored, std::span<const NodeIndex> nodes, std::int64_t* raw) const {
  for (const NodeIndex node : nodes) {
    const NodeRecord& record = scored.cluster.node(node);
    *raw++ = scored.from_extender ? score_without_pods(*this, record) : score_node(NodeView(record));
  }
}

void normalise_to_largest(std::span<std::int64_t> scores, bool reversed) {
  std::int64_t largest = 0;
  for (const std::int64_t score : scores) largest = std::max(largest, score);
  for (std::int64_t& score : scores) {
    if (largest != 0) score = kMaxScore * score / largest;
    if (reversed) score = kMaxScore - score;
  }
}

}  // namespace stowage::engine
