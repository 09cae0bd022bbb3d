#include <array>

#include "kube/decode/declared_features.h"
#include "kube/decode/devices/parts.h"
#include "kube/decode/parts.h"
#include "kube/decode/pod_status.h"
#include "kube/decode/sharing/daemon_pin.h"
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
    return read_quantity(context, member.value);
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

void read_pod_level_resources(DecodeContext& context, Value value, model::PodSpec& spec) {
  spec.resources = read_requirements(context, value);
  if (spec.resources == model::ResourceRequirements{}) return;
  if (!context.release().pod_level_resources) {
    context.warn_of_dropped_field("PodLevelResources", value);
    spec.resources = {};
  } else if (!context.release().pod_level_huge_pages) {
    const auto is_huge = [](const model::Resource& resource) {
      return model::is_huge_pages(resource.name.view());
    };
    if (std::erase_if(spec.resources.requests, is_huge) + std::erase_if(spec.resources.limits, is_huge) == 0)
      return;
    context.warn("pod-level huge pages", value,
                 "huge pages are ignored here, as Kubernetes " + context.release().version.release_name() +
                     " takes them only in containers");
  }
}

// The two spellings of a pod's native gang; a release reads one at most.
void read_pod_group(DecodeContext& context, std::string_view key, Value value, model::PodSpec& spec) {
  const model::Release& release = context.release();
  if (!value) return;
  if (release.knows_gate("GenericWorkload") && release.pod_groups_are_objects != (key == "schedulingGroup")) {
    context.warn("field " + std::string(key), value,
                 "Kubernetes " + release.version.release_name() + " has no such field, so it is ignored");
  } else if (!release.gang_scheduling) {
    context.warn_of_dropped_field(release.pod_groups ? "GangScheduling" : "GenericWorkload", value);
  } else if (release.pod_groups_are_objects) {
    spec.pod_group = read_required_name(context, Syntax::dns_subdomain, value, "podGroupName");
  } else {
    spec.pod_group =
        model::Symbol(read_required_name(context, Syntax::dns_subdomain, value, "name").str() + '/' +
                      read_required_name(context, Syntax::dns_label, value, "podGroup").str() + '/' +
                      read_name(context, Syntax::dns_label, value["podGroupReplicaKey"]).str());
  }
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
    read_volumes(context, value, spec);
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
  } else if (key == "restartPolicy") {
    spec.never_restarts = value.string() == "Never";
  } else if (key == "hostNetwork") {
    spec.host_network = value.boolean();
  } else if (key == "resources") {
    read_pod_level_resources(context, value, spec);
  } else if (key == "overhead") {
    spec.overhead = read_container_resources(context, value);
  } else if (key == "schedulingGates") {
    spec.scheduling_gates = read_list(context, value, read_item_name);
  } else if (key == "resourceClaims") {
    spec.resource_claims = read_pod_resource_claims(context, value);
  } else if (key == "activeDeadlineSeconds") {
    spec.has_active_deadline = value && value.integer() >= 0;
  } else if (key == "workloadRef" || key == "schedulingGroup") {
    read_pod_group(context, key, value, spec);
  }
}

}  // namespace

model::PreemptionPolicy read_preemption_policy(Value value, model::PreemptionPolicy fallback) {
  return read_enum(value, {"", "PreemptLowerPriority", "Never"}, fallback);
}

void read_pod_spec(DecodeContext& context, Value parent, model::Pod& pod) {
  const Value fields = context.is_manifest ? parent.required("spec") : parent["spec"];
  model::PodSpec& spec = pod.spec.edit();
  for (const auto [key, value] : fields.members()) read_spec_field(context, key, value, pod, spec);
  if (context.release().node_declared_features) spec.needed_features = read_needed_features(context, fields);
  if (!context.release().dynamic_resource_allocation && !spec.resource_claims.empty()) {
    context.warn_of_dropped_field("DynamicResourceAllocation", fields["resourceClaims"]);
    spec.resource_claims.clear();
  }
  if (spec.scheduler_name.empty()) spec.scheduler_name = context.default_scheduler;
  if (context.is_manifest && spec.containers.empty()) fields.fail_at("containers", "is required");
}

void read_object(DecodeContext& context, Value object, model::Pod& pod) {
  const bool leaves_out_pin = context.may_repeat_previous_pod() && !context.options.keep_json &&
                              pod.controller && pod.controller->kind == "DaemonSet";
  const auto read_shared_spec = [&] {
    read_pod_spec(context, object, pod);
    if (leaves_out_pin && !pod.node_name.empty()) leave_out_pin(pod);
    if (context.options.share_between_pods) context.specs.intern(pod);
    return pod.spec;
  };
  if (context.may_repeat_previous_pod() && context.previous_pod.is_among_replicas(pod)) {
    const Value spec = object["spec"];
    PreviousPod& previous = context.previous_pod;
    OwnStrings& own = previous.own_strings;
    const Value node = spec["nodeName"];
    own.find_in(spec, leaves_out_pin && node.is_string() ? node.string() : "");
    const auto read_and_note = [&] {
      read_shared_spec();
      previous.kept_in_spec = own.kept;
      return pod.spec;
    };
    pod.spec = previous.spec.get(spec, read_and_note, own.all);
    if (own.kept != previous.kept_in_spec) {
      model::PodSpec& edited = pod.spec.edit();
      if (own.is_any_in_affinity) edited.affinity = read_affinity(context, spec["affinity"]);
      if (own.is_any_in_volumes) read_volumes(context, spec["volumes"], edited);
    }
    pod.node_name = context.symbol(node);  // The one field of the spec that is kept outside it.
  } else {
    read_shared_spec();
  }
  read_pod_status(context, object["status"], pod);
}

}  // namespace stowage::kube::decode
