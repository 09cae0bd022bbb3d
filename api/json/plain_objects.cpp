#include "api/json/plain_objects.h"

#include "kube/json/writer.h"

namespace stowage::api {

std::string manifest_of(const Node& node) {
  Resources allocatable = node.allocatable;
  allocatable.emplace("pods", "110");
  kube::JsonWriter json;
  json.add("apiVersion", "v1").add("kind", "Node");
  json.key("metadata").open_map().add("name", node.name).add_map("labels", node.labels).close();
  json.key("spec").open_map().add("unschedulable", node.unschedulable);
  json.add_rows("taints", node.taints, [&](const Taint& taint) {
    json.add("key", taint.key).add("value", taint.value).add("effect", taint.effect);
  });
  json.close();
  return json.key("status").open_map().add_map("allocatable", allocatable).close().str();
}

std::string manifest_of(const Pod& pod) {
  // The API server wants an equal limit beside the request for anything that cannot be overcommitted.
  Resources limits = pod.requests;
  for (const char* name : {"cpu", "memory", "ephemeral-storage"}) limits.erase(name);

  kube::JsonWriter json;
  json.add("apiVersion", "v1").add("kind", "Pod");
  json.key("metadata").open_map().add("namespace", pod.ns).add("name", pod.name).add("uid", pod.uid);
  json.add_map("labels", pod.labels).add_map("annotations", pod.annotations).close();

  json.key("spec").open_map().add("nodeName", pod.node_name).add_map("nodeSelector", pod.node_selector);
  json.add_rows("tolerations", pod.tolerations, [&](const Toleration& toleration) {
    json.add("key", toleration.key).add("operator", toleration.value ? "Equal" : "Exists");
    json.add("value", toleration.value).add("effect", toleration.effect);
  });
  json.add("priority", pod.priority).add("schedulerName", pod.scheduler_name);
  json.key("containers").open_list().open_map().add("name", "main").add("image", "-");
  json.key("resources").open_map().add_map("requests", pod.requests).add_map("limits", limits).close();
  json.close().close();  // The container and the list.
  return json.close().str();
}

}  // namespace stowage::api
