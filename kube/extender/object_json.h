#pragma once

#include <string>

#include "model/node.h"
#include "model/pod.h"

namespace stowage::kube {

// The pod's UID or, if it has none, one made from its namespace and name.
std::string wire_uid(const model::Pod& pod);

// The object as the API server would hold it: `Object::json` brought up to date with the model, or the
// model alone if none was kept. `node_name` is where the pod is now; empty if it waits.
std::string pod_json(const model::Pod& pod, const model::Symbol& node_name);
std::string node_json(const model::Node& node);

}  // namespace stowage::kube
