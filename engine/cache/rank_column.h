#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "engine/cache/columns.h"
#include "engine/cache/plan.h"

namespace stowage::engine {

// The nodes that pass a class's spec and resource filters, and the weighted sum of their resource scores.
//
// A node's byte is 0 if it fails, and otherwise 1 more than its sum. Where weights make sums too wide for
// that, the byte holds the top bits and a second array the whole sum. The largest byte of each block of 64
// lets a search pass over most blocks.
class RankColumn final : public Column {
 public:
  struct Best {
    NodeIndex node = kNoNode;
    std::int64_t sum = 0;
    NodeIndex runner_up = kNoNode;  // A node of the same sum, worth prefetching for the next pod.
  };

  // The live nodes that pass the spec filters. Set them before update() whenever the spec journal has moved,
  // and then call drop_ineligible() unless the update starts from nothing.
  NodeSet eligible;
  std::optional<Version> eligible_at;
  void drop_ineligible();
  void update(const Plan& plan, const Refresh& refresh);

  const NodeSet& passed() const { return passed_; }
  std::size_t passed_count() const { return passed_count_; }
  // Amounts so large that they wrap may have given some node a score outside 0..100. That is an error only
  // if the node is among those scored, so the sums are then of no use.
  bool has_invalid_score() const { return has_invalid_score_.load(std::memory_order_relaxed); }
  // An upper bound on the sums.
  std::int64_t bound() const { return (std::int64_t{ceiling_} << shift_) - 1; }
  // The functions below must be given only nodes that passed.
  std::int64_t at(NodeIndex node) const { return sums_.empty() ? bytes_[raw(node)] - 1 : sums_[raw(node)]; }
  // The first node of the largest sum, if that is at least `floor`.
  Best best_of(const NodeSet& nodes, std::int64_t floor, NodeSet& scratch) const;
  // Resumes a search: the next node with the sum of `last`. `nodes` must hold no better node, and no equal
  // one before `last`.
  // With sums wider than a byte it finds nothing.
  Best next_equal(const NodeSet& nodes, const Best& last) const;
  void find_equal(const NodeSet& nodes, std::int64_t sum, NodeSet& found) const;

  std::size_t memory_bytes() const override;

 private:
  // One plugin's share in the column.
  struct Step {
    const Ranker* ranker;
    const Filter* filter;  // Null unless the profile enables it.
    std::int64_t weight;   // 0 unless it scores.
    bool is_vectorised = false;
  };

  void list_steps(const Plan& plan);
  void fill(const Refresh& refresh);
  void fill_tile(const Cluster& cluster, Tile tile);
  std::size_t list_due(const Refresh& refresh, std::size_t most) const;
  void catch_up(Refresh::Scratch& scratch, std::size_t count);
  std::optional<std::int64_t> sum_carefully(const NodeRecord& node);
  void set(NodeIndex node, std::int64_t sum);
  void drop(NodeIndex node);
  std::uint8_t byte_of(std::int64_t sum) const { return static_cast<std::uint8_t>((sum >> shift_) + 1); }
  parallel::ByteColumn bytes() const { return {bytes_.data(), maxima_.data(), passed_.words()}; }

  absl::InlinedVector<Step, 2> steps_;  // Those that filter come first.
  NodeSet passed_;
  std::size_t passed_count_ = 0;
  std::vector<std::uint8_t> bytes_;
  std::vector<std::uint8_t> maxima_;
  std::uint8_t ceiling_ = 0;
  std::vector<std::int64_t> sums_;  // Empty if the bytes are exact.
  int shift_ = 0;
  bool fills_by_vector_ = false;
  std::atomic<bool> has_invalid_score_ = false;
};

}  // namespace stowage::engine
