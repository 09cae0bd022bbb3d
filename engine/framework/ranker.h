#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "engine/framework/filter.h"
#include "engine/framework/scorer.h"
#include "parallel/workers.h"

namespace stowage::engine {

// A run of consecutive node indices, for Ranker::fill(). Its arrays start at its first node.
struct Tile {
  static constexpr std::size_t kMaxWords = 128;

  NodeIndex node(std::size_t offset) const { return static_cast<NodeIndex>(first_word * kWordBits + offset); }

  void set_score(std::size_t offset, std::int64_t score) const {
    if (!is_valid_score(score)) *has_invalid_score = true;
    scores[offset] = static_cast<std::uint8_t>(is_valid_score(score) ? score : 0);
  }

  std::size_t first_word;
  std::size_t words;     // A multiple of kWordPadding.
  Word* nodes;           // A bit for each node that has passed the filters so far.
  bool filter;           // Whether to clear the bits of the nodes that fail.
  std::uint8_t* scores;  // Unless null, gets the scores of the nodes that remain.
  std::atomic<bool>* has_invalid_score;
};

// Calls `visit(first_word, end_word)` over a NodeSet of this many words, on several threads if that pays.
// Work is heavy if it is plain code for each node, and not a vector kernel.
void for_each_tile(const parallel::Workers& workers, std::size_t words, bool is_heavy,
                   const parallel::Workers::Shard& visit);

// The fast forms of a rule whose raw score is final, as those of the resource plugins are. The engine adds
// such scores up in one column, which orders the nodes. Both forms must agree with check() and score_node().
class Ranker : public NodeScorer {
 public:
  // No later score makes this sum positive.
  static constexpr std::int64_t kUnranked = std::numeric_limits<std::int64_t>::min();

  // For the few nodes that have changed: adds `weight` times each one's score to its sum. A node that fails
  // the rule's filter, or whose score is not within 0..100, gets the sum kUnranked.
  virtual void rank(std::span<const NodeRecord* const> nodes, std::int64_t weight,
                    std::int64_t* sums) const = 0;
  // Brings what fill() reads up to date. False if fill() cannot serve this pod.
  virtual bool before_fill(Cluster& cluster, const parallel::Workers& workers) const = 0;
  // For all nodes, a tile at a time.
  virtual void fill(const Cluster& cluster, const Tile& tile) const = 0;

 protected:
  ~Ranker() = default;
  // rank() by way of score_node() and, unless `filter` is null, its check().
  void rank_plainly(const Filter* filter, std::span<const NodeRecord* const> nodes, std::int64_t weight,
                    std::int64_t* sums) const;
};

}  // namespace stowage::engine
