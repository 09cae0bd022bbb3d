#include "controllers/new_nodes/transient_taints.h"

#include <algorithm>
#include <array>
#include <string_view>

namespace stowage::controllers {
namespace {

constexpr auto kTransientTaintKeys = std::to_array<std::string_view>({
    "DeletionCandidateOfClusterAutoscaler",
    "ToBeDeletedByClusterAutoscaler",
    "UpdateInProgress",  // OpenShift's machine config operator.
    "cloud.google.com/impending-node-termination",
    "cni.istio.io/not-ready",
    "karpenter.sh/disrupted",
    "karpenter.sh/disruption",
    "karpenter.sh/unregistered",
    "node.cluster.x-k8s.io/outdated-revision",
    "node.cluster.x-k8s.io/uninitialized",
    "weave.works/kured-node-reboot",
});

constexpr auto kTransientTaintPrefixes = std::to_array<std::string_view>({
    "aws-node-termination-handler/",
    "ignore-taint.cluster-autoscaler.kubernetes.io/",
    "node.cloudprovider.kubernetes.io/",
    "node.kubernetes.io/",
    "startup-taint.cluster-autoscaler.kubernetes.io/",
    "status-taint.cluster-autoscaler.kubernetes.io/",
});

}  // namespace

bool is_transient(const model::Taint& taint) {
  const std::string_view key = taint.key.view();
  return std::ranges::find(kTransientTaintKeys, key) != kTransientTaintKeys.end() ||
         std::ranges::any_of(kTransientTaintPrefixes,
                             [&](std::string_view prefix) { return key.starts_with(prefix); }) ||
         key.ends_with("/agent-not-ready") ||  // Cilium, and several storage drivers.
         (key == "eks.amazonaws.com/nodegroup" && taint.value == "unschedulable");
}

}  // namespace stowage::controllers
