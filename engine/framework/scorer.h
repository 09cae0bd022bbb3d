#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "engine/cluster/cluster.h"

namespace stowage::engine {

class Cohorts;

inline constexpr std::int64_t kMaxScore = 100;

inline bool is_valid_score(std::int64_t score) { return score >= 0 && score <= kMaxScore; }

// The feasible nodes of an attempt, over which scores are normalised.
struct Scored {
  const Cluster& cluster;
  const NodeSet& nodes;
  std::size_t count;
  bool from_extender = false;  // See NodeView::from_extender.
};

// The role of a rule at upstream's Score. Several threads may call its const functions at once.
class Scorer {
 public:
  // Writes the raw score of each of `nodes`, which are some of `scored.nodes`. Only under Reads::counts and
  // Reads::anything may a score depend on which other nodes are feasible.
  virtual void score(const Scored& scored, std::span<const NodeIndex> nodes, std::int64_t* raw) const = 0;
  // Upstream's NormalizeScore, to 0..100. It may depend on which values occur but not on how often, as it
  // sees one score for each cohort of nodes.
  virtual void normalise(std::span<std::int64_t> /*scores*/) const {}

  // Called once, before the first score(). Work done here is saved for a pod that is never scored.
  virtual void prepare_scores(Cluster& /*cluster*/) {}
  // For a scorer that has no column: splits until the nodes of each cohort have equal raw scores, so that
  // one of each is scored. By default every node is.
  virtual void split(Cohorts& cohorts) const;

 protected:
  ~Scorer() = default;
};

// A Scorer that needs only the node.
class NodeScorer : public Scorer {
 public:
  virtual std::int64_t score_node(const NodeView& node) const = 0;
  void score(const Scored& scored, std::span<const NodeIndex> nodes, std::int64_t* raw) const final;

 protected:
  ~NodeScorer() = default;
};

// Upstream's DefaultNormalizeScore: the largest becomes 100 or, reversed, 0.
void normalise_to_largest(std::span<std::int64_t> scores, bool reversed = false);

}  // namespace stowage::engine
