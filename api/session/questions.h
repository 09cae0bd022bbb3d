#pragma once

#include "model/pod.h"
#include "stowage/questions.h"

namespace stowage::api {

// As cluster-capacity asks it: of one pod that is not yet admitted, and that replaces no namesake.
Capacity capacity_of_pod(const Session& cluster, const CapacityQuestion& question, model::Pod pod);

}  // namespace stowage::api
