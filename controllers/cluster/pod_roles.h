#pragma once

#include "engine/cluster/records.h"
#include "model/pod.h"

// What controllers, and the tools that drain nodes, take a pod to be.
namespace stowage::controllers {

// A pod that was placed here is ready at once, and so is one on a node that has no Ready condition.
bool is_ready(const engine::PodRecord& record);
// The same, for a pod that is known to have a node.
bool is_ready(const model::Pod& pod);

// Of a DaemonSet, or marked as that of another controller which makes one for each node.
bool is_daemon_pod(const model::Pod& pod);
bool is_static_pod(const model::Pod& pod);
// It comes and goes with its node, and never moves to another.
inline bool belongs_to_node(const model::Pod& pod) { return is_daemon_pod(pod) || is_static_pod(pod); }

}  // namespace stowage::controllers
