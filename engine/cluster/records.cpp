#include "engine/cluster/records.h"

#include <algorithm>

#include "model/requests.h"

namespace stowage::engine {
namespace {

constexpr std::size_t kFewScalars = 8;

// Where a name is or belongs. Scalars are sorted by their names' hashes, which compare faster than text,
// and then by name.
template <class Scalars>
auto seek_scalar(Scalars& scalars, const Symbol& name) {
  const std::uint64_t hash = name.hash();
  auto at = std::partition_point(scalars.begin(), scalars.end(),
                                 [&](const NodeUsage::Scalar& scalar) { return scalar.name.hash() < hash; });
  while (at != scalars.end() && at->name != name && at->name.hash() == hash && at->name < name) ++at;
  return at;
}

// Whether the containers' statuses may say anything that their specs do not.
bool is_resizing(const Pod& pod) {
  const auto repeats_spec = [](const model::ContainerStatus& status,
                               const std::vector<model::Container>& containers) {
    return std::any_of(containers.begin(), containers.end(), [&](const model::Container& container) {
      const model::ResourceList& requests = container.resources.requests;
      return container.name == status.name && status.requests == requests &&
             (status.allocated.empty() || status.allocated == requests);
    });
  };
  return pod.status.resize_infeasible || pod.status.pod_level ||
         !std::all_of(pod.status.containers.begin(), pod.status.containers.end(),
                      [&](const model::ContainerStatus& status) {
                        return repeats_spec(status, pod.spec->containers) ||
                               repeats_spec(status, pod.spec->init_containers);
                      });
}

bool names_cpu_and_memory(const std::vector<model::Container>& containers) {
  return std::all_of(containers.begin(), containers.end(), [](const model::Container& container) {
    const model::ResourceList& requests = container.resources.requests;
    return std::count_if(requests.begin(), requests.end(), [](const model::Resource& resource) {
             return resource.name == "cpu" || resource.name == "memory";
           }) == 2;
  });
}

std::uint8_t features_of(const PodRecord& pod) {
  const model::PodSpec& spec = *pod.pod->spec;
  return (pod.host_ports().empty() ? 0 : kHostPorts) | (spec.needed_features == 0 ? 0 : kNeededNodeFeatures) |
         (spec.volumes.empty() ? 0 : kVolumes) | (spec.scheduling_gates.empty() ? 0 : kSchedulingGates) |
         (spec.resource_claims.empty() ? 0 : kResourceClaims) |
         (pod.requests.scalars.empty() ? 0 : kScalarRequests);
}

bool is_unused(const NodeUsage::Scalar& scalar) { return scalar.amounts == NodeUsage::Amounts{}; }

}  // namespace

Requests Requests::from(const model::ResourceList& list) {
  Requests requests;
  for (const auto& [name, amount] : list) {
    if (name == "cpu") {
      requests.cpu_milli = amount.milli();
    } else if (name == "memory") {
      requests.memory_bytes = amount.units();
    } else if (name == "ephemeral-storage") {
      requests.ephemeral_bytes = amount.units();
    } else if (!amount.is_zero() && model::is_scalar_resource(name.view())) {
      requests.scalars.push_back({name, amount.units()});
    }
  }
  return requests;
}

std::int64_t Requests::of(const Symbol& name) const {
  if (name == "cpu") return cpu_milli;
  if (name == "memory") return memory_bytes;
  if (name == "ephemeral-storage") return ephemeral_bytes;
  for (const ScalarRequest& scalar : scalars) {
    if (scalar.name == name) return scalar.amount;
  }
  return 0;
}

void PodRecord::read(PodRef next, const model::Release& release) {
  pod = std::move(next);
  if (!pod) {
    requests = {};
    return;
  }
  priority = pod->priority();
  const model::PodSpec& spec = *pod->spec;
  sidecars_hold_ports = release.sidecars_hold_host_ports;
  // Binding copies the node's topology labels. A pod that was read from a cluster (it is bound, has a UID and
  // is not being applied) already has any that it will get.
  takes_topology_labels =
      release.copies_topology_labels_to_pods && (pod->node_name.empty() || pod->uid.empty() || pod->applied);

  has_plain_requests = spec.resources.requests.empty() && !is_resizing(*pod) &&
                       (release.non_zero_requests_add_sidecars || spec.init_containers.empty());
  // Most pods have one container, whose list needs no summing.
  const bool is_one_list = has_plain_requests && spec.containers.size() == 1 &&
                           spec.init_containers.empty() && spec.overhead.empty();
  requests = is_one_list ? Requests::from(spec.containers[0].resources.requests)
                         : Requests::from(model::pod_requests(*pod, {.use_status = true}, release));
  features = features_of(*this);
  volume_count = static_cast<std::uint32_t>(spec.volumes.size());
  if (has_plain_requests && names_cpu_and_memory(spec.containers) &&
      names_cpu_and_memory(spec.init_containers)) {
    non_zero_cpu_milli = requests.cpu_milli;
    non_zero_memory_bytes = requests.memory_bytes;
    return;
  }
  const Requests non_zero = Requests::from(model::pod_non_zero_requests(*pod, release));
  non_zero_cpu_milli = non_zero.cpu_milli;
  non_zero_memory_bytes = non_zero.memory_bytes;
}

bool is_copied_topology_label(const Symbol& key) {
  static const Symbol kZone = "topology.kubernetes.io/zone";
  static const Symbol kRegion = "topology.kubernetes.io/region";
  return key == kZone || key == kRegion;
}

// The labels are looked up here, as copying each pod that is placed would take longer than placing it.
bool PodRecord::is_selected_by(const LabelSelector& selector) const {
  if (!takes_topology_labels || node == nullptr) return selector.matches(pod->labels);
  return std::ranges::all_of(selector.requirements, [&](const model::Requirement& requirement) {
    const bool is_copied = is_copied_topology_label(requirement.key) && node->node &&
                           find(node->node->labels, requirement.key) != nullptr;
    return requirement.matches(is_copied ? node->node->labels : pod->labels);
  });
}

bool PodRecord::has_labels() const {
  if (!pod->labels.empty()) return true;
  return takes_topology_labels && node != nullptr && node->node &&
         std::ranges::any_of(node->node->labels, is_copied_topology_label, &model::Label::key);
}

std::vector<model::ContainerPort> PodRecord::host_ports() const {
  return model::host_ports(*pod->spec, sidecars_hold_ports);
}

NodeUsage::Amounts NodeUsage::scalar(const Symbol& name) const {
  if (scalars.size() <= kFewScalars) {
    for (const Scalar& entry : scalars) {
      if (entry.name == name) return entry.amounts;
    }
    return {};
  }
  const auto at = seek_scalar(scalars, name);
  return at != scalars.end() && at->name == name ? at->amounts : Amounts{};
}

NodeUsage::Amounts NodeUsage::of(const Symbol& name) const {
  if (name == "cpu") return cpu_milli;
  if (name == "memory") return memory_bytes;
  if (name == "ephemeral-storage") return ephemeral_bytes;
  return scalar(name);
}

void NodeUsage::set_allocatable(const model::ResourceList& allocatable) {
  const Requests offered = Requests::from(allocatable);
  const model::Quantity* slots = model::find(allocatable, "pods");
  cpu_milli.allocatable = offered.cpu_milli;
  memory_bytes.allocatable = offered.memory_bytes;
  ephemeral_bytes.allocatable = offered.ephemeral_bytes;
  pods.allocatable = slots != nullptr ? slots->units() : 0;
  for (Scalar& scalar : scalars) scalar.amounts.allocatable = 0;
  for (const ScalarRequest& scalar : offered.scalars) scalar_entry(scalar.name).allocatable = scalar.amount;
  std::erase_if(scalars, is_unused);
}

void NodeUsage::add(const PodRecord& pod) {
  book(pod, 1);
  if (!pod.has_host_ports()) return;
  for (model::ContainerPort& port : pod.host_ports()) {
    if (std::find(host_ports.begin(), host_ports.end(), port) == host_ports.end()) {
      host_ports.push_back(std::move(port));
    }
  }
}

void NodeUsage::remove(const PodRecord& pod) {
  book(pod, -1);
  if (!pod.requests.scalars.empty()) std::erase_if(scalars, is_unused);
  if (!pod.has_host_ports()) return;
  for (const model::ContainerPort& port : pod.host_ports()) std::erase(host_ports, port);
}

void NodeUsage::book(const PodRecord& pod, std::int64_t sign) {
  cpu_milli.requested += sign * pod.requests.cpu_milli;
  memory_bytes.requested += sign * pod.requests.memory_bytes;
  non_zero_cpu_milli += sign * pod.non_zero_cpu_milli;
  non_zero_memory_bytes += sign * pod.non_zero_memory_bytes;
  pods.requested += sign;
  if (pod.requests.ephemeral_bytes != 0) ephemeral_bytes.requested += sign * pod.requests.ephemeral_bytes;
  for (const auto& [name, amount] : pod.requests.scalars) scalar_entry(name).requested += sign * amount;
}

NodeUsage::Amounts& NodeUsage::scalar_entry(const Symbol& name) {
  auto at = seek_scalar(scalars, name);
  if (at == scalars.end() || at->name != name) at = scalars.insert(at, {name, {}});
  return at->amounts;
}

}  // namespace stowage::engine
