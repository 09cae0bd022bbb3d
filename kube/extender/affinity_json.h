#pragma once

#include "kube/json/writer.h"
#include "model/pod.h"

// Affinity and spreading in the API's own format.
namespace stowage::kube {

JsonWriter label_selector_json(const model::LabelSelector& selector);
JsonWriter node_selector_json(const model::NodeSelector& selector);
JsonWriter node_affinity_json(const model::NodeAffinity& affinity);
JsonWriter pod_affinity_json(const model::PodAffinity& affinity);
JsonWriter spread_constraint_json(const model::TopologySpreadConstraint& constraint);

}  // namespace stowage::kube
