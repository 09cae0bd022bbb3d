#pragma once

#include "model/pod.h"
#include "questions/asking.h"

// Both leave the copies that fit in the replica.
namespace stowage::questions {

Capacity capacity(ClusterReplica& replica, const CapacityQuestion& question, const Loaded& loaded);

// As cluster-capacity asks it: of one pod that is not yet admitted, and that replaces no namesake.
Capacity capacity_of_pod(ClusterReplica& replica, const CapacityQuestion& question, model::Pod pod);

}  // namespace stowage::questions
