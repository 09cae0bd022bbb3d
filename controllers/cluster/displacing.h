#pragma once

#include <memory>
#include <vector>

#include "engine/cluster/cluster.h"

// Taking pods off a node, as Session::displace, a drain and a failure all do it.
namespace stowage::controllers {

// The pods that need another node if this one is lost, in the order in which they came.
std::vector<const engine::PodRecord*> movable_pods(const engine::NodeRecord& node);

// A new pod like this one, with its name and UID, that has not yet had a node.
std::shared_ptr<model::Pod> waiting_copy_of(const model::Pod& pod);

// Gives a pod new claims for its generic ephemeral volumes, as old ones go with the pod that owns them.
void renew_ephemeral_claims(engine::Cluster& cluster, const model::Pod& pod);

}  // namespace stowage::controllers
