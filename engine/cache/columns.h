#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/cache/column_cache.h"
#include "engine/cache/plan.h"
#include "parallel/workers.h"

namespace stowage::engine {

// What filling a column takes. `changed` lists the nodes to look at again; unset, it is all of them.
struct Refresh {
  struct Scratch {
    std::vector<const NodeRecord*> nodes;
    std::vector<std::uint32_t> indices;
    std::vector<std::uint8_t> seen;  // By node index, and all 0 between uses.
    std::vector<std::int64_t> sums;
    std::vector<NodeIndex> changed;  // From two journals.
  };

  Cluster& cluster;
  const parallel::Workers& workers;
  Scratch& scratch;
  std::optional<std::span<const NodeIndex>> changed;
};

// The answers of one rule.
class RuleColumn : public Column {
 public:
  // The column's version in the cache is the sum of a journal's and of this one, ActivePlugin's.
  Version objects_version = 0;
};

// The live nodes that pass one rule.
class VerdictColumn final : public RuleColumn {
 public:
  void update(const PreparedRule& prepared, const Refresh& refresh);
  const NodeSet& passed() const { return passed_; }
  // Those whose verdict is an error. Null if there has been none since the column was filled.
  const NodeSet* errors() const { return has_errors_ ? &errors_ : nullptr; }
  std::size_t memory_bytes() const override { return passed_.memory_bytes() + errors_.memory_bytes(); }

 private:
  NodeSet passed_;
  NodeSet errors_;  // Only under PluginInfo::has_error_verdicts.
  std::atomic<bool> has_errors_ = false;
};

// One rule's raw score for each live node, with the nodes grouped by score.
class ScoreColumn final : public RuleColumn {
 public:
  // Under PluginInfo::scores_only_feasible_nodes this only forgets scores, and score_missing() adds them.
  void update(const PreparedRule& prepared, const Refresh& refresh);
  void score_missing(const Scorer& scorer, const Scored& feasible);

  bool has(NodeIndex node) const { return known_.contains(node); }
  std::int64_t at(NodeIndex node) const { return scores_[raw(node)]; }
  // The nodes that have a score all have the same.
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

  NodeSet known_;
  std::vector<std::int64_t> scores_;
  std::vector<Group> groups_;
  bool is_scattered_ = false;  // There are too many scores to group by.
};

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
