#include "engine/framework/rule.h"

#include <algorithm>

#include "engine/cluster/cohorts.h"

namespace stowage::engine {

void Rule::filter(const Cluster& cluster, std::span<const NodeIndex> nodes, std::uint8_t* passed) const {
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (!check(NodeView(cluster.node(nodes[i]))).passed()) passed[i] = 0;
  }
}

void Rule::narrow(const Cluster& cluster, NodeSet& nodes) const {
  nodes.for_each([&](NodeIndex node) {
    if (!check(NodeView(cluster.node(node))).passed()) nodes.erase(node);
  });
}

void Rule::score(const Scored& /*scored*/, std::span<const NodeIndex> nodes, std::int64_t* raw) const {
  std::fill_n(raw, nodes.size(), 0);
}

void Rule::rank(std::span<const NodeRecord* const> nodes, std::int64_t weight, std::int64_t* sums) const {
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const NodeView node(*nodes[i]);
    const std::int64_t score = check(node).passed() ? score_node(node) : -1;
    sums[i] = is_valid_score(score) ? sums[i] + weight * score : kUnranked;
  }
}

void Rule::split(Cohorts& cohorts) const { cohorts.isolate_all(); }

void normalise_to_largest(std::span<std::int64_t> scores, bool reversed) {
  std::int64_t largest = 0;
  for (const std::int64_t score : scores) largest = std::max(largest, score);
  for (std::int64_t& score : scores) {
    if (largest != 0) score = kMaxScore * score / largest;
    if (reversed) score = kMaxScore - score;
  }
}

}  // namespace stowage::engine
