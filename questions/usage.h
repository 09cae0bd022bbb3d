#pragma once

#include "engine/cluster/cluster.h"
#include "stowage/questions.h"

namespace stowage::questions {

Usage usage_of(engine::Cluster& cluster);

// Those that are live, in name order.
std::vector<const engine::NodeRecord*> live_nodes(engine::Cluster& cluster);

}  // namespace stowage::questions
