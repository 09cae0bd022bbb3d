#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/cluster/cluster.h"
#include "engine/cluster/node_set.h"
#include "engine/cluster/records.h"
#include "parallel/workers.h"

namespace stowage::engine {

class Cohorts;
class PrefetchList;

inline constexpr std::int64_t kMaxScore = 100;

inline bool is_valid_score(std::int64_t score) { return score >= 0 && score <= kMaxScore; }

// A filter's answer about one node. Equal verdicts of one rule have equal words.
struct Verdict {
  std::uint64_t reasons = 0;  // The rule's own bits or code; 0 passes.
  bool unresolvable = false;  // Evicting pods cannot help.

  static Verdict pass() { return {}; }
  static Verdict unschedulable(std::uint64_t reasons = 1) { return {reasons, false}; }
  static Verdict never(std::uint64_t reasons = 1) { return {reasons, true}; }
  bool passed() const { return reasons == 0; }
  bool operator==(const Verdict&) const = default;
};

// The nodes over which scores are normalised.
struct Scored {
  const Cluster& cluster;
  const NodeSet& nodes;
  std::size_t count;
  bool bare = false;  // See NodeView::bare.
};

// A run of node indices, for Rule::fill(). Its arrays start at its first node.
struct Tile {
  static constexpr std::size_t kMaxWords = 128;

  NodeIndex node(std::size_t offset) const { return static_cast<NodeIndex>(first_word * kWordBits + offset); }

  void set_score(std::size_t offset, std::int64_t score) const {
    if (!is_valid_score(score)) *has_invalid_score = true;
    scores[offset] = static_cast<std::uint8_t>(is_valid_score(score) ? score : 0);
  }

  std::size_t first_word;
  std::size_t words;     // A multiple of kWordPadding.
  Word* nodes;           // Those that matter.
  bool filter;           // Clear the nodes that fail.
  std::uint8_t* scores;  // Unless null, write the scores of the nodes that remain.
  std::atomic<bool>* has_invalid_score;
};

struct Permit {
  enum class Answer : std::uint8_t { allow, hold, reject };
  Answer answer = Answer::allow;
  std::string message;
};

// What one plugin has to say about one kind of pod. Derive from NodeRule, which adds the loops.
//
// The filter and score functions may run on several threads at once. Any function may throw AttemptError.
class Rule {
 public:
  // An answer for the pod as a whole, which ends its attempt before any node is seen.
  struct Refusal {
    enum class Kind : std::uint8_t { gated, unschedulable, unknown };
    Kind kind;
    std::string message;
  };

  virtual ~Rule() = default;

  bool filters = false;  // False is upstream's Skip.
  bool scores = false;
  bool defers_scores = false;  // It must get prepare_scores() before it scores.
  bool reserves = false;       // It has reserve() or permit().
  std::optional<Refusal> refusal;
  std::optional<std::vector<Symbol>> only_nodes;  // Upstream's PreFilterResult.

  virtual Verdict check(const NodeView& /*node*/) const { return Verdict::pass(); }
  // kube-scheduler's words for a verdict that did not pass.
  virtual std::vector<std::string> describe(Verdict /*verdict*/) const { return {}; }
  // Clears `passed[i]` if real node i fails.
  virtual void filter(const Cluster& cluster, std::span<const NodeIndex> nodes, std::uint8_t* passed) const;
  // Removes the real nodes that fail. Rules that read counts do this with whole sets.
  virtual void narrow(const Cluster& cluster, NodeSet& nodes) const;

  virtual void prepare_scores(Cluster& /*cluster*/) {}
  // The raw score of a rule that needs only the node. The faster forms are checked against it.
  virtual std::int64_t score_node(const NodeView& /*node*/) const { return 0; }
  // Raw scores. For a cached rule, they do not depend on which nodes are scored.
  virtual void score(const Scored& scored, std::span<const NodeIndex> nodes, std::int64_t* raw) const;
  // Maps raw scores to 0..100. It may depend on which values occur, but not on how often.
  virtual void normalise(std::span<std::int64_t> /*scores*/) const {}
  // For a rule that reads counts: splits until the nodes of a cohort have equal raw scores.
  virtual void split(Cohorts& cohorts) const;

  // For a plugin that ranks: adds `weight` times each real node's score to its sum. A node that fails, or
  // whose score is not within 0..100, gets the sum kUnranked, which no later score makes positive.
  static constexpr std::int64_t kUnranked = std::numeric_limits<std::int64_t>::min();
  virtual void rank(std::span<const NodeRecord* const> nodes, std::int64_t weight, std::int64_t* sums) const;
  // Brings what fill() reads up to date. False if the rule has no fill().
  virtual bool before_fill(Cluster& /*cluster*/, const parallel::Workers& /*workers*/) const { return false; }
  // A faster check() and score_node() over whole words, for a plugin that ranks.
  virtual void fill(const Cluster& /*cluster*/, const Tile& /*tile*/) const {}

  // For a rule that reads counts: adds what an attempt reads of it, so that it can be fetched ahead.
  virtual void list_memory(PrefetchList& /*footprint*/) const {}

  // For a rule that reads counts: moves whenever a change on one node could alter check() on another.
  virtual Version remote_version() const { return 0; }

  // For a plugin that is prepared for each attempt. Writes all that check() and score() depend on besides
  // the node, so that pods with equal needs share a column. False if no column would pay.
  virtual bool column_key(KeyWriter& /*key*/) const { return false; }

  // Called once the node is chosen. Returns new versions of the objects that the placement claims.
  virtual std::vector<ObjectRef> reserve(const PodRecord& /*pod*/, const NodeView& /*node*/) const {
    return {};
  }
  // Called if a reserve() or permit() then fails.
  virtual void unreserve(const PodRecord& /*pod*/, const NodeView& /*node*/) const noexcept {}
  virtual Permit permit(const PodRecord& /*pod*/, const NodeView& /*node*/) const { return {}; }
};

// Turns plain code about one node into a Rule, so that one virtual call covers many nodes.
//
// `Derived` is final. It overrides check() and describe() if it filters, and score_node() if it scores.
template <class Derived>
class NodeRule : public Rule {
 public:
  void filter(const Cluster& cluster, std::span<const NodeIndex> nodes, std::uint8_t* passed) const override {
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (!self().check(NodeView(cluster.node(nodes[i]))).passed()) passed[i] = 0;
    }
  }

  void score(const Scored& scored, std::span<const NodeIndex> nodes, std::int64_t* raw) const override {
    for (const NodeIndex node : nodes) {
      const NodeRecord& record = scored.cluster.node(node);
      *raw++ = scored.bare ? score_bare(record) : self().score_node(NodeView(record));
    }
  }

 private:
  const Derived& self() const { return static_cast<const Derived&>(*this); }

  [[gnu::noinline]] std::int64_t score_bare(const NodeRecord& record) const {
    NodeUsage usage;
    usage.set_allocatable(record.node->allocatable);
    NodeView view(record, usage, {}, {}, {});
    view.bare = true;
    return self().score_node(view);
  }
};

// Upstream's DefaultNormalizeScore: the largest becomes 100 or, reversed, 0.
void normalise_to_largest(std::span<std::int64_t> scores, bool reversed = false);

}  // namespace stowage::engine
