#pragma once

#include <vector>

#include "planning/consolidate/packer.h"

namespace stowage::planning {

// Puts the moves of a packing into an order in which each pod fits its target when its turn comes, with those
// for one target together. A pod that never does gets another target, or else its node stays after all. It
// leaves the layout's pods at home.
std::vector<Layout::PodNumber> order_evictions(Layout& layout, Packing& packing);

// Takes a node off those that leave, and has its pods stay on it.
void keep_node(const Layout& layout, NodeIndex node, Packing& packing);

}  // namespace stowage::planning
