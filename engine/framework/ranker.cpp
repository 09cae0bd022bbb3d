#include "engine/framework/ranker.h"

#include <algorithm>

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

void Ranker::rank_plainly(const Filter* filter, std::span<const NodeRecord* const> nodes, std::int64_t weight,
                          std::int64_t* sums) const {
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const NodeView node(*nodes[i]);
    const std::int64_t score = filter == nullptr || filter->check(node).passed() ? score_node(node) : -1;
    sums[i] = is_valid_score(score) ? sums[i] + weight * score : kUnranked;
  }
}

}  // namespace stowage::engine
