#pragma once

#include "model/pod.h"

// A DaemonSet pins each of its pods to one node by name, which would give each a spec of its own. No plugin
// reads the pin of a pod that has its node, so a dump's daemon pods are read with a placeholder there, and
// share a spec.
namespace stowage::kube {

// Both are for a pod that has its `node_name`. Restore the pin before it waits for a node again.
void leave_out_pin(model::Pod& pod);
void restore_pin(model::Pod& pod);

}  // namespace stowage::kube
