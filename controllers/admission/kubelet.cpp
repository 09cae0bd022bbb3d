#include "controllers/admission/kubelet.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/requests.h"

namespace stowage::controllers {
namespace {

Rejection check_amount(std::string_view resource, std::int64_t requested, engine::NodeUsage::Amounts node) {
  if (requested == 0 || requested <= node.allocatable - node.requested) return std::nullopt;
  return fmt::format(
      "OutOf{0}: Node didn't have enough resource: {0}, requested: {1}, used: {2}, capacity: {3}", resource,
      requested, node.requested, node.allocatable);
}

Rejection check_node_resources(const model::Pod& pod, const engine::NodeUsage& usage) {
  const engine::Requests requests = engine::Requests::from(model::pod_requests(pod));
  Rejection rejection = check_amount("pods", 1, usage.pods);
  if (!rejection) rejection = check_amount("cpu", requests.cpu_milli, usage.cpu_milli);
  if (!rejection) rejection = check_amount("memory", requests.memory_bytes, usage.memory_bytes);
  if (!rejection)
    rejection = check_amount("ephemeral-storage", requests.ephemeral_bytes, usage.ephemeral_bytes);
  for (const engine::ScalarRequest& scalar : requests.scalars) {
    const engine::NodeUsage::Amounts offered = usage.scalar(scalar.name);
    // The kubelet leaves an extended resource that its node does not list to whoever manages it.
    if (offered.allocatable == 0 && model::is_extended_resource(scalar.name.view())) continue;
    if (!rejection) rejection = check_amount(scalar.name.view(), scalar.amount, offered);
  }
  return rejection;
}

Rejection check_node_rules(const model::PodSpec& spec, const engine::NodeRecord& node) {
  if (!model::RequiredNodeAffinity(spec).matches(*node.node)) {
    return "NodeAffinity: node(s) didn't match Pod's node affinity/selector";
  }
  for (const model::ContainerPort& wanted : model::host_ports(spec)) {
    if (std::ranges::any_of(node.usage.host_ports,
                            [&](const auto& held) { return model::host_ports_clash(wanted, held); })) {
      return "NodePorts: node(s) didn't have free ports for the requested pod ports";
    }
  }
  for (const model::Taint& taint : node.node->taints) {
    if (taint.effect == model::TaintEffect::NoExecute && !model::tolerates(spec.tolerations, taint)) {
      return "TaintToleration: node(s) had taints that the pod didn't tolerate";
    }
  }
  return std::nullopt;
}

}  // namespace

Rejection admit_by_kubelet(const model::Pod& pod, const engine::Cluster& cluster) {
  const engine::NodeRecord* node = cluster.find_node(pod.node_name);
  if (node == nullptr) return "its nodeName is " + pod.node_name.str() + ", and there is no such node";
  Rejection rejection = check_node_resources(pod, node->usage);
  if (!rejection) rejection = check_node_rules(*pod.spec, *node);
  if (!rejection) return std::nullopt;
  return fmt::format("the kubelet of {} refuses it: {}", pod.node_name.view(), *rejection);
}

}  // namespace stowage::controllers
