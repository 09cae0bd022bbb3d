#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/cache/column_cache.h"
#include "engine/framework/rule.h"
#include "parallel/workers.h"

namespace stowage::engine {

// What filling a column takes. `changed` lists the nodes to look at again; unset, it is all of them.
struct Refresh {
  struct Scratch {
    std::vector<const NodeRecord*> nodes;
    std::vector<std::uint32_t> indices;
    std::vector<std::uint8_t> seen;  // By node index, and all 0 between uses.
    std::vector<std::int64_t> sums;
  };

  Cluster& cluster;
  const parallel::Workers& workers;
  Scratch& scratch;
  std::optional<std::span<const NodeIndex>> changed;
};

// The live nodes that pass one rule.
class VerdictColumn final : public Column {
 public:
  void update(const Rule& rule, const Refresh& refresh);
  const NodeSet& passed() const { return passed_; }
  std::size_t memory_bytes() const override { return passed_.memory_bytes(); }

 private:
  NodeSet passed_;
};

// One rule's raw score for each live node.
class ScoreColumn final : public Column {
 public:
  void update(const Rule& rule, const Refresh& refresh);
  std::int64_t at(NodeIndex node) const { return scores_[raw(node)]; }
  bool is_flat() const { return !is_scattered_ && groups_.size() <= 1; }
  void split(Cohorts& cohorts) const;
  std::size_t memory_bytes() const override;

 private:
  // The nodes of one score.
  struct Group {
    std::int64_t score;
    NodeSet nodes;
    std::size_t size = 0;
  };
  static constexpr std::size_t kMostGroups = 48;

  void join_group(NodeIndex node);
  void leave_group(NodeIndex node);

  std::vector<std::int64_t> scores_;
  std::vector<Group> groups_;
  bool is_scattered_ = false;  // There are too many scores to group by.
};

// Calls `visit(first_word, end_word)` over a set of this many words, on several threads if that pays.
void for_each_tile(const parallel::Workers& workers, std::size_t words, bool is_heavy,
                   const parallel::Workers::Shard& visit);

// The nodes of one word of a set, as a list.
class WordNodes {
 public:
  WordNodes(const NodeSet& set, std::size_t word) {
    set.for_each_in_words(word, word + 1, [&](NodeIndex node) { nodes_[size_++] = node; });
  }
  std::span<const NodeIndex> list() const { return {nodes_, size_}; }

 private:
  NodeIndex nodes_[kWordBits];
  std::size_t size_ = 0;
};

}  // namespace stowage::engine
