#pragma once

#include "controllers/admission/admission.h"
#include "engine/cluster/cluster.h"

namespace stowage::controllers {

// A pod that states its `nodeName` passes no scheduler, so only that node's kubelet can refuse it: for its
// resources, host ports, node selector or a NoExecute taint. The pod is admitted, and not yet in the cluster.
Rejection admit_by_kubelet(const model::Pod& pod, const engine::Cluster& cluster);

}  // namespace stowage::controllers
