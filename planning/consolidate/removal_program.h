#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "planning/consolidate/layout.h"
#include "planning/linear_program.h"

namespace stowage::planning {

// Which nodes could go if pods could be cut up at will. For each set of nodes that some pods are confined to,
// those that stay must have room for these pods.
class RemovalProgram {
 public:
  // For a bound it takes every liberty that some plan might. For a search it keeps to the nodes that are
  // allowed.
  enum class Purpose : std::uint8_t { bound, search };
  RemovalProgram(const Layout& layout, std::optional<std::int64_t> max_evictions, Purpose purpose);

  double most_saving() const;

  // Nodes to try in turn: batches that leave ever less slack, of which one is the best choice for the slack
  // `aim`. Then the other nodes that may go, dearest first.
  struct Batches {
    std::vector<NodeIndex> nodes;
    std::vector<std::size_t> ends;  // Of each batch.
  };
  Batches batches(double aim) const;
  // Whether these nodes pass its test, in addition to those of note_removed().
  bool allows(std::span<const NodeIndex> nodes) const;
  void note_removed(std::span<const NodeIndex> nodes);
  // Equal for the nodes that it cannot tell apart.
  std::size_t group_of(NodeIndex node) const { return group_of_[raw(node)]; }

 private:
  struct Limit {
    std::vector<double> taken;  // By one node of each group.
    double spare = 0;
    double demand = 0;  // What a slack is a share of.
  };

  void split_groups();
  void add_limits(const engine::NodeSet& nodes, const Amounts& demand, const std::vector<Amounts>& rooms);
  CoveringProgram with_slack(double slack) const;

  const Layout& layout_;
  std::vector<std::vector<NodeIndex>> groups_;  // Within each, those with the fewest pods come first.
  std::vector<std::size_t> group_of_;
  std::vector<Limit> limits_;
};

}  // namespace stowage::planning
