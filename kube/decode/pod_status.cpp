#include "kube/decode/pod_status.h"

#include <utility>

#include "kube/decode/devices/parts.h"

namespace stowage::kube::decode {
namespace {

// Of each type, the first counts.
void read_pod_conditions(const DecodeContext& context, Value conditions, model::PodStatus& status) {
  bool has_ready = false;
  bool has_resize = false;
  bool has_disruption = false;
  for (const Value condition : conditions.items()) {
    const std::string_view type = condition["type"].string();
    const auto holds = [&] { return condition["status"].string() == "True"; };
    if (type == "Ready" && !std::exchange(has_ready, true)) {
      status.ready = holds();
      status.unready = !status.ready;
    } else if (type == "PodResizePending" && !std::exchange(has_resize, true)) {
      if (context.release().resize_has_conditions)
        status.resize_infeasible = condition["reason"].string() == "Infeasible";
    } else if (type == "DisruptionTarget" && !std::exchange(has_disruption, true)) {
      status.preempted_by_scheduler = holds() && condition["reason"].string() == "PreemptionByScheduler";
    }
  }
}

// Of a container's status or of the pod's own, the lists that the release reads.
model::ContainerStatus read_resize_status(DecodeContext& context, Value status, Value resources) {
  model::ContainerStatus read;
  if (context.release().resize_reads_actuated)
    read.requests = read_resource_list(context, resources["requests"], Sign::any);
  if (context.release().resize_reads_allocated)
    read.allocated = read_resource_list(context, status["allocatedResources"], Sign::any);
  return read;
}

void add_container_statuses(DecodeContext& context, Value list,
                            std::vector<model::ContainerStatus>& statuses) {
  const model::Release& release = context.release();
  const bool needs_resources = release.resize_reads_actuated && !release.resize_compares_whole_pods;
  for (const Value item : list.items()) {
    const Value resources = item["resources"];
    if (!release.container_resize) {
      if (resources["requests"]) context.warn_of_dropped_field("InPlacePodVerticalScaling", resources);
      continue;
    }
    const bool counts = resources || !needs_resources;
    if (!counts && statuses.empty()) continue;
    model::Symbol name = context.symbol(item["name"]);
    // Of several with one name the last counts, even if it has no resources. The whole-pod sums take the
    // first.
    if (!release.resize_compares_whole_pods) {
      std::erase_if(statuses, [&](const model::ContainerStatus& earlier) { return earlier.name == name; });
    }
    if (!counts) continue;
    statuses.push_back(read_resize_status(context, item, resources));
    statuses.back().name = std::move(name);
  }
}

void read_pod_level_status(DecodeContext& context, Value status, Value resources, model::Pod& pod) {
  const model::Release& release = context.release();
  const bool has_pod_level_requests = !pod.spec->resources.requests.empty();
  if (!release.pod_level_resize) {
    if (has_pod_level_requests)
      context.warn_of_dropped_field("InPlacePodLevelResourcesVerticalScaling", resources);
  } else if (has_pod_level_requests || release.resize_compares_whole_pods) {
    pod.status.pod_level =
        std::make_shared<const model::ContainerStatus>(read_resize_status(context, status, resources));
  }
}

}  // namespace

void read_pod_status(DecodeContext& context, Value object, model::Pod& pod) {
  model::PodStatus& status = pod.status;
  Value containers;
  Value init_containers;
  Value resources;
  for (const auto [key, value] : object.members()) {
    if (key == "phase") {
      status.has_phase = static_cast<bool>(value);
      status.phase = read_phase(context, value, {"Pending", "Running", "Succeeded", "Failed", "Unknown"},
                                model::PodPhase::Unknown);
    } else if (key == "startTime") {
      status.start_time = read_time(value);
    } else if (key == "conditions") {
      read_pod_conditions(context, value, status);
    } else if (key == "containerStatuses") {
      containers = value;
    } else if (key == "initContainerStatuses") {
      init_containers = value;
    } else if (key == "nominatedNodeName") {
      status.nominated_node_name = context.symbol(value);
    } else if (value && (key == "resourceClaimStatuses" || key == "extendedResourceClaimStatus")) {
      status.claims = read_pod_claim_status(context, object);
    } else if (key == "resources") {
      resources = value;
    } else if (key == "resize" && !context.release().resize_has_conditions) {
      status.resize_infeasible = value.string() == "Infeasible";
    }
  }
  add_container_statuses(context, containers, status.containers);
  if (context.release().resize_of_sidecars)
    add_container_statuses(context, init_containers, status.containers);
  if (resources) read_pod_level_status(context, object, resources, pod);
}

}  // namespace stowage::kube::decode
