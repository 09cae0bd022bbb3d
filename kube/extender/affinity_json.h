#pragma once

#include <string>

#include "kube/extender/json_text.h"
#include "model/pod.h"

// Affinity and spreading in the API's own format.
namespace stowage::kube {

JsonObject node_affinity_json(const model::NodeAffinity& affinity);
JsonObject pod_affinity_json(const model::PodAffinity& affinity);
std::string spread_constraint_json(const model::TopologySpreadConstraint& constraint);

}  // namespace stowage::kube
