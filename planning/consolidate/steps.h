#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "planning/consolidate/packer.h"

namespace stowage::planning {

// A step of a Consolidation, by numbers.
struct Step {
  Consolidation::Step::Action action;
  std::vector<NodeIndex> nodes = {};
  std::vector<Layout::PodNumber> pods = {};
};
using Steps = std::vector<Step>;

// Cordons the nodes that go, and evicts their pods, largest first, to wherever the scheduler puts them.
Steps plain_steps(const Layout& layout, std::span<const NodeIndex> leaving, bool deletes);
// Cordons every node that the pods could go to, and opens one at a time, for the pods that are meant for it.
Steps steered_steps(const Layout& layout, const Packing& packing, std::span<const Layout::PodNumber> order,
                    bool deletes);

struct Mishap {
  Layout::PodNumber pod;
  std::string what;
};
// Carries the steps out through the Eviction API, the controllers and the scheduler, up to the first mishap.
std::optional<Mishap> carry_out(const Steps& steps, const Layout& layout,
                                const controllers::DisruptionStart& start, ClusterReplica& replica);

}  // namespace stowage::planning
