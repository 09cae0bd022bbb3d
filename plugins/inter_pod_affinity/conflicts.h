#pragma once

#include <memory>

#include "engine/cluster/cluster.h"
#include "engine/framework/miss_explainer.h"

namespace stowage::plugins {

// Names the pods that keep `pod` off a node, by its required anti-affinity or by theirs. Of those
// that run, it reads only the ones on `occupied`, which must hold every domain that has such a pod.
std::shared_ptr<const engine::MissExplainer> explain_anti_affinity(const engine::PodRecord& pod,
                                                                   const engine::Cluster& cluster,
                                                                   const engine::NodeSet& occupied);

}  // namespace stowage::plugins
