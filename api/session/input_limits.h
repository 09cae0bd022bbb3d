#pragma once

#include <vector>

#include "api/session/loading.h"

namespace stowage::api {

// The nodes that the cluster will have once it holds these manifests, in name order.
std::vector<const model::Node*> nodes_after(engine::Cluster& cluster, const Manifests& manifests);

// Throws InputError, which names the object that is one too many. DaemonSets count on `nodes`.
void check_limits(const engine::Cluster& cluster, const Manifests& manifests,
                  const std::vector<const model::Node*>& nodes, const kube::Limits& limits);

}  // namespace stowage::api
