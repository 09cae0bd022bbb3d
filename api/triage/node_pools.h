#pragma once

#include <span>
#include <string>
#include <vector>

#include "controllers/disruption/disruption.h"

namespace stowage::api {

// Nodes of one kind, of which there could be more.
struct NodePool {
  std::string name;                    // Such as "pool general". Empty if no label names it.
  std::vector<model::Symbol> samples;  // One in each zone.
};

// The largest few pools that have, for each of these pods, a node that it would fit on if that were empty. If
// none does for all, one mix of pools that does.
std::vector<NodePool> pools_for(std::span<const engine::Decision* const> failures, engine::Cluster& cluster,
                                const controllers::DisruptedNodes& disrupted);

}  // namespace stowage::api
