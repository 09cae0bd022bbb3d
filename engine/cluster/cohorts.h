#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "engine/cluster/node_set.h"

namespace stowage::engine {

class DomainSums;

// Divides the feasible nodes into groups that agree on every normalised score, so that scoring one node
// of a group scores it all. Sets that are handed in must last until finish().
class Cohorts {
 public:
  // Scoring this many nodes one by one costs about as much as one more split.
  static constexpr std::size_t kFewNodes = 8;

  void start(const NodeSet& nodes, std::size_t count);
  const NodeSet& nodes() const { return *nodes_; }
  std::size_t node_count() const { return node_count_; }

  // Separates the nodes in the set from the others.
  void split(const NodeSet& by) {
    begin_partition();
    add_part(by);
  }
  // The same for several disjoint sets, at less cost: begin_partition(), then add_part() for each.
  void begin_partition() { partition_starts_.push_back(parts_.size()); }
  void add_part(const NodeSet& part) { parts_.push_back(&part); }
  // A spare set for the caller to fill. It holds leftovers, and lasts until the next start().
  NodeSet& scratch();

  // These put each node into a cohort of its own. They ignore nodes that are not feasible.
  void isolate(NodeIndex node) {
    if (!remaining_->contains(node)) return;
    remaining_->erase(node);
    singles_.push_back(node);
  }
  void isolate(const NodeSet& nodes);
  void isolate_all() { all_isolated_ = true; }

  // For DomainSums, to tell if it would split just as the last one has since start().
  const DomainSums* exchange_last_listed(const DomainSums* sums) { return std::exchange(last_listed_, sums); }

  void finish();
  // One node of each cohort: first those of groups(), in their order, then the isolated ones.
  std::span<const NodeIndex> representatives() const { return representatives_; }
  std::span<NodeSet* const> groups() const { return groups_; }

 private:
  // With more groups than this, scoring every node is cheaper.
  static constexpr std::size_t kMostGroups = 64;

  // False if that makes too many groups.
  bool apply_partition(std::span<const NodeSet* const> parts);

  const NodeSet* nodes_ = nullptr;
  std::size_t node_count_ = 0;
  NodeSet* remaining_ = nullptr;
  bool all_isolated_ = false;
  const DomainSums* last_listed_ = nullptr;
  std::vector<const NodeSet*> parts_;
  std::vector<std::size_t> partition_starts_;
  std::vector<NodeIndex> singles_;
  std::vector<NodeSet*> groups_;
  std::vector<NodeIndex> representatives_;
  std::vector<std::unique_ptr<NodeSet>> sets_;
  std::size_t sets_used_ = 0;
};

}  // namespace stowage::engine
