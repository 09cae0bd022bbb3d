#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "engine/cluster/node_set.h"

namespace stowage::engine {

// Divides the feasible nodes into groups that agree on every normalised score, so that scoring one node
// of a group scores it all. Sets that are handed in must last until finish().
class Cohorts {
 public:
  // Scoring this many nodes one by one costs about as much as one more split.
  static constexpr std::size_t kFewNodes = 8;

  void start(const NodeSet& nodes, std::size_t count);
  const NodeSet& nodes() const { return *nodes_; }
  std::size_t node_count() const { return node_count_; }

  // Parts the nodes in the set from the others.
  void split(const NodeSet& by) {
    begin_partition();
    add_part(by);
  }
  // The same for several disjoint sets, at less cost.
  void begin_partition() { partition_starts_.push_back(parts_.size()); }
  void add_part(const NodeSet& part) { parts_.push_back(&part); }
  // A set of any content, which lasts until the next start().
  NodeSet& scratch();

  // These give nodes a cohort each. They pass over those that are not feasible.
  void isolate(NodeIndex node) {
    if (!remaining_->contains(node)) return;
    remaining_->erase(node);
    singles_.push_back(node);
  }
  void isolate(const NodeSet& nodes);
  void isolate_all() { all_isolated_ = true; }

  void finish();
  // One node of each cohort: first those of groups(), in their order, then the isolated ones.
  std::span<const NodeIndex> representatives() const { return representatives_; }
  std::span<NodeSet* const> groups() const { return groups_; }

 private:
  // Past this, scoring every node is cheaper.
  static constexpr std::size_t kMostGroups = 64;

  bool apply_partition(std::span<const NodeSet* const> parts);

  const NodeSet* nodes_ = nullptr;
  std::size_t node_count_ = 0;
  NodeSet* remaining_ = nullptr;
  bool all_isolated_ = false;
  std::vector<const NodeSet*> parts_;
  std::vector<std::size_t> partition_starts_;
  std::vector<NodeIndex> singles_;
  std::vector<NodeSet*> groups_;
  std::vector<NodeIndex> representatives_;
  std::vector<std::unique_ptr<NodeSet>> pool_;
  std::size_t pool_used_ = 0;
};

}  // namespace stowage::engine
