#pragma once

#include <vector>

#include "engine/cluster/cluster.h"
#include "stowage/questions.h"

namespace stowage::questions {

// Those that are live, in name order.
std::vector<const engine::NodeRecord*> live_nodes(engine::Cluster& cluster);

// The nodes that a question names or selects, in name order. Throws Error for a name or selector that finds
// none.
std::vector<model::Symbol> select_nodes(engine::Cluster& cluster, const WhatIfQuestion::Nodes& nodes);

}  // namespace stowage::questions
