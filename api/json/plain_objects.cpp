#include "api/json/plain_objects.h"

#include <fmt/core.h>

#include "kube/input/value.h"

namespace stowage::api {
namespace {

std::string json_of(std::string_view text) { return kube::json_string(text); }

std::string json_of(const std::pair<const std::string, std::string>& entry) {
  return json_of(entry.first) + ':' + json_of(entry.second);
}

std::string json_of(const Taint& taint) {
  return fmt::format(R"({{"key":{},"value":{},"effect":{}}})", json_of(taint.key), json_of(taint.value),
                     json_of(taint.effect));
}

std::string json_of(const Toleration& toleration) {
  return fmt::format(R"({{"key":{},"operator":"{}","value":{},"effect":{}}})", json_of(toleration.key),
                     toleration.value ? "Equal" : "Exists", json_of(toleration.value.value_or("")),
                     json_of(toleration.effect));
}

// The members of an object or the items of an array, without the brackets.
template <class Items>
std::string joined(const Items& items) {
  std::string json;
  for (const auto& item : items) json += (json.empty() ? "" : ",") + json_of(item);
  return json;
}

}  // namespace

std::string manifest_of(const Node& node) {
  Resources allocatable = node.allocatable;
  allocatable.emplace("pods", "110");
  return fmt::format(R"({{"apiVersion":"v1","kind":"Node","metadata":{{"name":{},"labels":{{{}}}}},)"
                     R"("spec":{{"unschedulable":{},"taints":[{}]}},"status":{{"allocatable":{{{}}}}}}})",
                     json_of(node.name), joined(node.labels), node.unschedulable, joined(node.taints),
                     joined(allocatable));
}

std::string manifest_of(const Pod& pod) {
  // The API server wants an equal limit beside the request for anything that cannot be overcommitted.
  Resources limits = pod.requests;
  for (const char* name : {"cpu", "memory", "ephemeral-storage"}) limits.erase(name);
  return fmt::format(
      R"({{"apiVersion":"v1","kind":"Pod",)"
      R"("metadata":{{"namespace":{},"name":{},"uid":{},"labels":{{{}}},"annotations":{{{}}}}},)"
      R"("spec":{{"nodeName":{},"nodeSelector":{{{}}},"tolerations":[{}],"priority":{},"schedulerName":{},)"
      R"("containers":[{{"name":"main","image":"-","resources":{{"requests":{{{}}},"limits":{{{}}}}}}}]}}}})",
      json_of(pod.ns), json_of(pod.name), json_of(pod.uid), joined(pod.labels), joined(pod.annotations),
      json_of(pod.node_name), joined(pod.node_selector), joined(pod.tolerations),
      pod.priority ? std::to_string(*pod.priority) : "null", json_of(pod.scheduler_name),
      joined(pod.requests), joined(limits));
}

}  // namespace stowage::api
