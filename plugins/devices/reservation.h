#pragma once

#include <vector>

#include "plugins/devices/pod_claims.h"

namespace stowage::plugins::devices {

// Upstream's Reserve and PreBind: each of the pod's claims in order, allocated and with the pod among its
// users. Throws engine::PreBindError where the API server would refuse to store one.
std::vector<model::ObjectRef> reserve_claims(const engine::PodRecord& pod, const PodClaims& claims,
                                             const Choices& choices, const Site& site,
                                             const engine::Cluster& cluster);

}  // namespace stowage::plugins::devices
