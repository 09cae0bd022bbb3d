#include "kube/extender/object_json.h"

#include <array>
#include <optional>

#include "kube/extender/affinity_json.h"
#include "kube/extender/overlay.h"
#include "kube/json/writer.h"
#include "model/names.h"

namespace stowage::kube {
namespace {

std::string_view effect_text(model::TaintEffect effect) {
  constexpr std::string_view kNames[] = {"", "NoSchedule", "PreferNoSchedule", "NoExecute"};
  return kNames[static_cast<std::size_t>(effect)];
}

// Where a field is null, the overlay drops the original's.
template <class T>
std::optional<T> null_if_empty(T content) {
  return content.empty() ? std::nullopt : std::optional(std::move(content));
}

JsonWriter labels_json(const model::Labels& labels) {
  JsonWriter json;
  for (const auto& [key, value] : labels) json.add(key.view(), value);
  return json;
}

JsonWriter amounts_json(const model::ResourceList& list) {
  JsonWriter json;
  for (const auto& [name, amount] : list)
    json.add_unless_empty(name.view(), model::format_amount(name, amount));
  return json;
}

JsonWriter requirements_json(const model::ResourceRequirements& resources) {
  return JsonWriter()
      .add_unless_empty("limits", amounts_json(resources.limits))
      .add_unless_empty("requests", amounts_json(resources.requests));
}

JsonWriter name_json(const model::Symbol& name) { return JsonWriter().add_unless_empty("name", name); }

std::string uid_of(const model::Object& object) {
  return object.uid.empty() ? model::made_up_uid(object) : object.uid.str();
}

JsonWriter metadata_json(const model::Object& object) {
  JsonWriter json;
  json.add_unless_empty("name", object.name)
      .add_unless_empty("namespace", object.ns)
      .add_unless_empty("uid", uid_of(object))
      .add("labels", null_if_empty(labels_json(object.labels)))
      .add_unless_empty("annotations", labels_json(object.annotations));
  if (const model::OwnerReference* owner = object.controller.get()) {
    JsonWriter reference;
    reference.add_unless_empty("apiVersion", owner->api_version)
        .add_unless_empty("kind", owner->kind)
        .add_unless_empty("name", owner->name)
        .add("uid", owner->uid)
        .add("controller", true);
    json.key("ownerReferences").open_list().value(reference).close();
  }
  return json;
}

JsonWriter port_json(const model::ContainerPort& port) {
  constexpr std::string_view kProtocols[] = {"TCP", "UDP", "SCTP"};
  JsonWriter json;
  if (port.host_port != 0) json.add("hostPort", port.host_port);
  return json.add("containerPort", port.container_port)
      .add_unless_empty("protocol", kProtocols[static_cast<std::size_t>(port.protocol)])
      .add_unless_empty("hostIP", port.host_ip);
}

JsonWriter container_json(const model::Container& container) {
  return JsonWriter()
      .add_unless_empty("name", container.name)
      .add_unless_empty("image", container.image)
      .add_list_unless_empty("ports", container.ports, port_json)
      .add("resources", requirements_json(container.resources))
      .add_unless_empty("restartPolicy", container.restart_always ? "Always" : "");
}

JsonWriter toleration_json(const model::Toleration& toleration) {
  constexpr const char* kComparisons[] = {"", "Gt", "Lt"};
  return JsonWriter()
      .add_unless_empty("key", toleration.key)
      .add_unless_empty("operator", toleration.exists
                                        ? "Exists"
                                        : kComparisons[static_cast<std::size_t>(toleration.comparison)])
      .add_unless_empty("value", toleration.value)
      .add_unless_empty("effect", effect_text(toleration.effect));
}

// Only a claim is written in full. Of other volume sources the model keeps too few fields.
JsonWriter volume_json(const model::Volume& volume) {
  JsonWriter json;
  json.add_unless_empty("name", volume.name);
  if (volume.source.type == model::VolumeSource::Type::PersistentVolumeClaim) {
    JsonWriter claim;
    if (volume.source.read_only) claim.add("readOnly", true);
    json.add_unless_empty("persistentVolumeClaim", claim.add_unless_empty("claimName", volume.source.id));
  }
  return json;
}

void add_placement_rules(const model::Pod& pod, JsonWriter& json) {
  const model::PodSpec& spec = *pod.spec;
  // The model turns matchLabels into expressions, so the original is better unless the create step changed
  // it.
  const bool writes_selectors = !pod.json || !model::merged_label_keys(spec).empty();
  if (writes_selectors)
    json.add_list_unless_empty("topologySpreadConstraints", spec.topology_spread_constraints,
                               spread_constraint_json);
  if (!spec.affinity) return;
  JsonWriter affinity;
  affinity.add_unless_empty("nodeAffinity", node_affinity_json(spec.affinity->node));
  if (writes_selectors) {
    affinity.add_unless_empty("podAffinity", pod_affinity_json(spec.affinity->pod))
        .add_unless_empty("podAntiAffinity", pod_affinity_json(spec.affinity->pod_anti));
  }
  json.add_unless_empty("affinity", affinity);
}

JsonWriter pod_spec_json(const model::Pod& pod, const model::Symbol& node_name) {
  constexpr std::string_view kPolicies[] = {"", "PreemptLowerPriority", "Never"};
  const model::PodSpec& spec = *pod.spec;
  JsonWriter json;
  json.add("nodeName", null_if_empty(node_name))
      .add_list_unless_empty("containers", spec.containers, container_json)
      .add_list_unless_empty("initContainers", spec.init_containers, container_json)
      .add_list_unless_empty("volumes", spec.volumes, volume_json)
      .add_list_unless_empty("tolerations", spec.tolerations, toleration_json)
      .add_list_unless_empty("schedulingGates", spec.scheduling_gates, name_json)
      .add_unless_empty("nodeSelector", labels_json(spec.node_selector))
      .add_unless_empty("resources", requirements_json(spec.resources))
      .add_unless_empty("overhead", amounts_json(spec.overhead))
      .add_unless_empty("schedulerName", spec.scheduler_name)
      .add_unless_empty("runtimeClassName", spec.runtime_class_name)
      .add_unless_empty("priorityClassName", spec.priority_class_name)
      .add_unless_empty("preemptionPolicy", kPolicies[static_cast<std::size_t>(spec.preemption_policy)])
      .add("priority", pod.priority());
  if (spec.host_network) json.add("hostNetwork", true);
  add_placement_rules(pod, json);
  return json;
}

JsonWriter taint_json(const model::Taint& taint) {
  return JsonWriter()
      .add_unless_empty("key", taint.key)
      .add_unless_empty("value", taint.value)
      .add_unless_empty("effect", effect_text(taint.effect));
}

JsonWriter image_json(const model::NodeImage& image) {
  return JsonWriter().add_list("names", std::array{image.name}).add("sizeBytes", image.size_bytes);
}

std::string whole_object_json(const model::Object& object, const JsonWriter& spec, const JsonWriter& status) {
  // kube-scheduler's informers hold objects without apiVersion, kind and managedFields.
  JsonWriter json;
  json.add("apiVersion", nullptr).add("kind", nullptr);
  json.add_unless_empty("metadata", metadata_json(object).add("managedFields", nullptr));
  return overlay_json(object.json ? *object.json : "{}",
                      json.add_unless_empty("spec", spec).add_unless_empty("status", status).str());
}

}  // namespace

std::string wire_uid(const model::Pod& pod) { return uid_of(pod); }

std::string pod_json(const model::Pod& pod, const model::Symbol& node_name) {
  constexpr std::string_view kPhases[] = {"Pending", "Running", "Succeeded", "Failed", "Unknown"};
  JsonWriter status;
  status.add_unless_empty("phase", kPhases[static_cast<std::size_t>(pod.status.phase)])
      .add_unless_empty("nominatedNodeName", pod.status.nominated_node_name);
  return whole_object_json(pod, pod_spec_json(pod, node_name), status);
}

std::string node_json(const model::Node& node) {
  JsonWriter spec;
  spec.add("unschedulable", node.unschedulable ? std::optional(true) : std::nullopt);
  if (node.taints.empty()) {
    spec.add("taints", nullptr);
  } else {
    spec.add_list("taints", node.taints, taint_json);
  }
  JsonWriter status;
  status.add_unless_empty("allocatable", amounts_json(node.allocatable));
  if (!node.json)
    status.add_unless_empty("capacity", amounts_json(node.allocatable))
        .add_list_unless_empty("images", node.images, image_json);
  return whole_object_json(node, spec, status);
}

}  // namespace stowage::kube
