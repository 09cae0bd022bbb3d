#pragma once

#include <memory>

#include "engine/framework/miss_explainer.h"
#include "plugins/devices/pod_claims.h"

namespace stowage::plugins::devices {

// For `explain`: says which request fails on a node and why.
std::shared_ptr<const engine::MissExplainer> explain_claims(const PodClaims& claims, const DeviceIndex& index,
                                                            const engine::Cluster& cluster);

}  // namespace stowage::plugins::devices
