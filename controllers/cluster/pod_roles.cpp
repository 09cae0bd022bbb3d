#include "controllers/cluster/pod_roles.h"

namespace stowage::controllers {

bool is_ready(const engine::PodRecord& record) { return record.node != nullptr && is_ready(*record.pod); }

bool is_ready(const model::Pod& pod) {
  return !pod.terminating && (pod.node_name.empty() || !pod.status.unready);
}

bool is_daemon_pod(const model::Pod& pod) {
  static const model::Symbol kMark = "cluster-autoscaler.kubernetes.io/daemonset-pod";
  if (pod.controller && pod.controller->kind == "DaemonSet") return true;
  const model::Symbol* mark = model::find(pod.annotations, kMark);
  return mark != nullptr && *mark == "true";
}

bool is_static_pod(const model::Pod& pod) {
  static const model::Symbol kMirror = "kubernetes.io/config.mirror";
  return (pod.controller && pod.controller->kind == "Node") ||
         model::find(pod.annotations, kMirror) != nullptr;
}

}  // namespace stowage::controllers
