#pragma once

#include "engine/cluster/cluster.h"

// What a drain and a failure do to a node, and how pods there fare.
namespace stowage::controllers {

// Both add the taints that the node lifecycle controller would.
void cordon(engine::Cluster& cluster, const model::Symbol& node);
void make_unreachable(engine::Cluster& cluster, const model::Symbol& node);

bool is_unreachable(const model::Node& node);
// Whether the taint manager never evicts it from an unreachable node.
bool stays_on_unreachable_node(const model::Pod& pod);

}  // namespace stowage::controllers
