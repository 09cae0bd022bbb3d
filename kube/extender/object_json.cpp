#include "kube/extender/object_json.h"

#include "kube/extender/affinity_json.h"
#include "kube/extender/json_text.h"
#include "kube/extender/overlay.h"
#include "model/names.h"

namespace stowage::kube {
namespace {

std::string_view effect_text(model::TaintEffect effect) {
  constexpr std::string_view kNames[] = {"", "NoSchedule", "PreferNoSchedule", "NoExecute"};
  return kNames[static_cast<std::size_t>(effect)];
}

JsonObject labels_json(const model::Labels& labels) {
  JsonObject json;
  for (const auto& [key, value] : labels) json.raw(key.view(), json_string(value.view()));
  return json;
}

JsonObject amounts_json(const model::ResourceList& list) {
  JsonObject json;
  for (const auto& [name, amount] : list) json.string(name.view(), model::format_amount(name, amount));
  return json;
}

JsonObject requirements_json(const model::ResourceRequirements& resources) {
  return JsonObject()
      .object("limits", amounts_json(resources.limits))
      .object("requests", amounts_json(resources.requests));
}

std::string name_json(const model::Symbol& name) { return JsonObject().string("name", name.view()).json(); }

std::string uid_of(const model::Object& object) {
  return object.uid.empty() ? model::made_up_uid(object) : object.uid.str();
}

JsonObject metadata_json(const model::Object& object) {
  JsonObject json;
  json.string("name", object.name.view())
      .string("namespace", object.ns.view())
      .string("uid", uid_of(object))
      .raw("labels", object.labels.empty() ? "null" : labels_json(object.labels).json())
      .object("annotations", labels_json(object.annotations));
  if (const model::OwnerReference* owner = object.controller.get()) {
    JsonObject reference;
    reference.string("apiVersion", owner->api_version.view())
        .string("kind", owner->kind.view())
        .string("name", owner->name.view())
        .raw("uid", json_string(owner->uid.view()))
        .raw("controller", "true");
    json.raw("ownerReferences", '[' + reference.json() + ']');
  }
  return json;
}

std::string port_json(const model::ContainerPort& port) {
  constexpr std::string_view kProtocols[] = {"TCP", "UDP", "SCTP"};
  JsonObject json;
  if (port.host_port != 0) json.number("hostPort", port.host_port);
  return json.number("containerPort", port.container_port)
      .string("protocol", kProtocols[static_cast<std::size_t>(port.protocol)])
      .string("hostIP", port.host_ip.view())
      .json();
}

std::string container_json(const model::Container& container) {
  return JsonObject()
      .string("name", container.name.view())
      .string("image", container.image.view())
      .list("ports", container.ports, port_json)
      .raw("resources", requirements_json(container.resources).json())
      .string("restartPolicy", container.restart_always ? "Always" : "")
      .json();
}

std::string toleration_json(const model::Toleration& toleration) {
  return JsonObject()
      .string("key", toleration.key.view())
      .string("operator", toleration.exists ? "Exists" : "")
      .string("value", toleration.value.view())
      .string("effect", effect_text(toleration.effect))
      .json();
}

// Of other sources the model keeps too little to write them.
std::string volume_json(const model::Volume& volume) {
  JsonObject json;
  json.string("name", volume.name.view());
  if (volume.source.type == model::VolumeSource::Type::PersistentVolumeClaim) {
    JsonObject claim;
    if (volume.source.read_only) claim.raw("readOnly", "true");
    json.object("persistentVolumeClaim", claim.string("claimName", volume.source.id.view()));
  }
  return json.json();
}

void add_placement_rules(const model::Pod& pod, JsonObject& json) {
  const model::PodSpec& spec = *pod.spec;
  // The model turns matchLabels into expressions, so the original is better unless the create step changed
  // it.
  const bool writes_selectors = !pod.json || !model::merged_label_keys(spec).empty();
  if (writes_selectors)
    json.list("topologySpreadConstraints", spec.topology_spread_constraints, spread_constraint_json);
  if (!spec.affinity) return;
  JsonObject affinity;
  affinity.object("nodeAffinity", node_affinity_json(spec.affinity->node));
  if (writes_selectors) {
    affinity.object("podAffinity", pod_affinity_json(spec.affinity->pod))
        .object("podAntiAffinity", pod_affinity_json(spec.affinity->pod_anti));
  }
  json.object("affinity", affinity);
}

JsonObject pod_spec_json(const model::Pod& pod, const model::Symbol& node_name) {
  constexpr std::string_view kPolicies[] = {"", "PreemptLowerPriority", "Never"};
  const model::PodSpec& spec = *pod.spec;
  JsonObject json;
  json.raw("nodeName", node_name.empty() ? "null" : json_string(node_name.view()))
      .list("containers", spec.containers, container_json)
      .list("initContainers", spec.init_containers, container_json)
      .list("volumes", spec.volumes, volume_json)
      .list("tolerations", spec.tolerations, toleration_json)
      .list("schedulingGates", spec.scheduling_gates, name_json)
      .object("nodeSelector", labels_json(spec.node_selector))
      .object("resources", requirements_json(spec.resources))
      .object("overhead", amounts_json(spec.overhead))
      .string("schedulerName", spec.scheduler_name.view())
      .string("runtimeClassName", spec.runtime_class_name.view())
      .string("priorityClassName", spec.priority_class_name.view())
      .string("preemptionPolicy", kPolicies[static_cast<std::size_t>(spec.preemption_policy)])
      .number("priority", pod.priority());
  if (spec.host_network) json.raw("hostNetwork", "true");
  add_placement_rules(pod, json);
  return json;
}

std::string taint_json(const model::Taint& taint) {
  return JsonObject()
      .string("key", taint.key.view())
      .string("value", taint.value.view())
      .string("effect", effect_text(taint.effect))
      .json();
}

std::string image_json(const model::NodeImage& image) {
  return JsonObject()
      .raw("names", '[' + json_string(image.name.view()) + ']')
      .number("sizeBytes", image.size_bytes)
      .json();
}

std::string whole_object_json(const model::Object& object, const JsonObject& spec, const JsonObject& status) {
  // kube-scheduler's informers hold objects without these three.
  JsonObject json;
  json.raw("apiVersion", "null").raw("kind", "null");
  json.object("metadata", metadata_json(object).raw("managedFields", "null"));
  return overlay_json(object.json ? *object.json : "{}",
                      json.object("spec", spec).object("status", status).json());
}

}  // namespace

std::string wire_uid(const model::Pod& pod) { return uid_of(pod); }

std::string pod_json(const model::Pod& pod, const model::Symbol& node_name) {
  constexpr std::string_view kPhases[] = {"Pending", "Running", "Succeeded", "Failed", "Unknown"};
  JsonObject status;
  status.string("phase", kPhases[static_cast<std::size_t>(pod.status.phase)])
      .string("nominatedNodeName", pod.status.nominated_node_name.view());
  return whole_object_json(pod, pod_spec_json(pod, node_name), status);
}

std::string node_json(const model::Node& node) {
  JsonObject spec;
  spec.raw("unschedulable", node.unschedulable ? "true" : "null")
      .raw("taints", node.taints.empty() ? "null" : json_list(node.taints, taint_json));
  JsonObject status;
  status.object("allocatable", amounts_json(node.allocatable));
  if (!node.json)
    status.object("capacity", amounts_json(node.allocatable)).list("images", node.images, image_json);
  return whole_object_json(node, spec, status);
}

}  // namespace stowage::kube
