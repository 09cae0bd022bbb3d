#include <array>

#include "kube/decode/parts.h"
#include "kube/decode/spelling.h"

namespace stowage::kube::decode {
namespace {

constexpr std::int32_t kLastPort = 65535;

model::ResourceList read_container_resources(DecodeContext& context, Value list) {
  constexpr std::array<std::string_view, 3> kStandard = {"cpu", "memory", "ephemeral-storage"};
  return read_map<model::Resource>(context, list, [&](const Member& member) {
    const std::string_view name = member.key;
    if (context.is_manifest && name != kStandard[0] && name != kStandard[1] && name != kStandard[2]) {
      check_syntax(context, Syntax::qualified_name, name, member.value);
      if (name.find('/') == std::string_view::npos && !model::is_huge_pages(name)) {
        member.value.fail(
            "a resource is cpu, memory, ephemeral-storage or hugepages-*, or has a domain as in "
            "nvidia.com/gpu" +
            spelling_hint(name, kStandard));
      }
    }
    return decode_quantity(member.value);
  });
}

model::ResourceRequirements read_requirements(DecodeContext& context, Value value) {
  return {.requests = read_container_resources(context, value["requests"]),
          .limits = read_container_resources(context, value["limits"])};
}

model::ContainerPort read_port(DecodeContext& context, Value item) {
  model::ContainerPort port;
  for (const auto [key, value] : item.members()) {
    if (key == "containerPort") {
      port.container_port = value ? read_in_range(value, 1, kLastPort) : 0;
    } else if (key == "protocol") {
      port.protocol = read_enum(value, {"TCP", "UDP", "SCTP"}, model::Protocol::TCP);
    } else if (key == "hostPort") {
      port.host_port = read_in_range(value, 0, kLastPort);
    } else if (key == "hostIP") {
      port.host_ip = context.symbol(value);
    }
  }
  if (context.is_manifest && port.container_port == 0) item.fail_at("containerPort", "is required");
  return port;
}

model::Container read_container(DecodeContext& context, Value item) {
  model::Container container;
  for (const auto [key, value] : item.members()) {
    if (key == "name") {
      container.name = read_name(context, Syntax::dns_label, value);
    } else if (key == "image") {
      container.image = context.symbol(value);
    } else if (key == "resources") {
      container.resources = read_requirements(context, value);
    } else if (key == "ports") {
      container.ports = read_list(context, value, read_port);
    } else if (key == "restartPolicy") {
      container.restart_always = read_enum(value, {"Always", "Never", "OnFailure"}, -1) == 0;
    }
  }
  return container;
}

model::Symbol read_item_name(DecodeContext& context, Value item) {
  return read_required_name(context, Syntax::qualified_name, item, "name");
}

void read_spec_field(DecodeContext& context, std::string_view key, Value value, model::Pod& pod,
                     model::PodSpec& spec) {
  if (key == "containers") {
    spec.containers = read_list(context, value, read_container);
  } else if (key == "nodeName") {
    pod.node_name = read_name(context, Syntax::dns_subdomain, value);
  } else if (key == "schedulerName") {
    spec.scheduler_name = context.symbol(value);
  } else if (key == "tolerations") {
    spec.tolerations = read_tolerations(context, value);
  } else if (key == "priority") {
    spec.priority = value ? std::optional(value.int32()) : std::nullopt;
  } else if (key == "preemptionPolicy") {
    spec.preemption_policy = read_preemption_policy(value, model::PreemptionPolicy::Unset);
  } else if (key == "volumes") {
    spec.volumes = read_volumes(context, value);
  } else if (key == "affinity") {
    spec.affinity = read_affinity(context, value);
  } else if (key == "nodeSelector") {
    spec.node_selector = read_labels(context, value);
  } else if (key == "topologySpreadConstraints") {
    spec.topology_spread_constraints = read_spread_constraints(context, value);
  } else if (key == "initContainers") {
    spec.init_containers = read_list(context, value, read_container);
  } else if (key == "priorityClassName") {
    spec.priority_class_name = read_name(context, Syntax::dns_subdomain, value);
  } else if (key == "runtimeClassName") {
    spec.runtime_class_name = read_name(context, Syntax::dns_subdomain, value);
  } else if (key == "hostNetwork") {
    spec.host_network = value.boolean();
  } else if (key == "resources") {
    spec.resources = read_requirements(context, value);
  } else if (key == "overhead") {
    spec.overhead = read_container_resources(context, value);
  } else if (key == "schedulingGates") {
    spec.scheduling_gates = read_list(context, value, read_item_name);
  } else if (key == "resourceClaims") {
    spec.resource_claims = read_list(context, value, read_item_name);
  } else if (key == "activeDeadlineSeconds") {
    spec.has_active_deadline = value && value.integer() >= 0;
  } else if (key == "workloadRef" || key == "schedulingGroup") {
    context.warn_of_newer_field(key, value);
  }
}

void read_condition(Value condition, model::PodStatus& status) {
  const std::string_view type = condition["type"].string();
  const auto holds = [&] { return condition["status"].string() == "True"; };
  if (type == "Ready") {
    status.ready = holds();
  } else if (type == "PodResizePending") {
    status.resize_infeasible = condition["reason"].string() == "Infeasible";
  } else if (type == "DisruptionTarget") {
    status.preempted_by_scheduler = holds() && condition["reason"].string() == "PreemptionByScheduler";
  }
}

void add_container_statuses(DecodeContext& context, Value list,
                            std::vector<model::ContainerStatus>& statuses) {
  for (const Value item : list.items()) {
    const Value resources = item["resources"];
    if (!resources) continue;
    statuses.push_back({.name = context.symbol(item["name"]),
                        .requests = read_resource_list(context, resources["requests"]),
                        .allocated = read_resource_list(context, item["allocatedResources"])});
  }
}

void read_pod_status(DecodeContext& context, Value object, model::Pod& pod) {
  model::PodStatus& status = pod.status;
  Value containers;
  Value init_containers;
  for (const auto [key, value] : object.members()) {
    if (key == "phase") {
      status.phase = read_enum(value, {"Pending", "Running", "Succeeded", "Failed", "Unknown"},
                               model::PodPhase::Pending);
    } else if (key == "startTime") {
      status.start_time = read_time(value);
    } else if (key == "conditions") {
      for (const Value condition : value.items()) read_condition(condition, status);
    } else if (key == "containerStatuses") {
      containers = value;
    } else if (key == "initContainerStatuses") {
      init_containers = value;
    } else if (key == "nominatedNodeName") {
      status.nominated_node_name = context.symbol(value);
    } else if (key == "resources" && !pod.spec->resources.requests.empty()) {
      context.warn_of_newer_field("pod-level resize", value);
    }
  }
  add_container_statuses(context, containers, status.containers);
  add_container_statuses(context, init_containers, status.containers);
}

}  // namespace

model::PreemptionPolicy read_preemption_policy(Value value, model::PreemptionPolicy fallback) {
  return read_enum(value, {"", "PreemptLowerPriority", "Never"}, fallback);
}

void read_pod_spec(DecodeContext& context, Value parent, model::Pod& pod) {
  const Value fields = context.is_manifest ? parent.required("spec") : parent["spec"];
  model::PodSpec& spec = pod.spec.edit();
  for (const auto [key, value] : fields.members()) read_spec_field(context, key, value, pod, spec);
  if (spec.scheduler_name.empty()) spec.scheduler_name = context.default_scheduler;
  if (context.is_manifest && spec.containers.empty()) fields.fail_at("containers", "is required");
}

void read_object(DecodeContext& context, Value object, model::Pod& pod) {
  read_pod_spec(context, object, pod);
  read_pod_status(context, object["status"], pod);
}

}  // namespace stowage::kube::decode
