#include "tests/plain/world.h"

#include "model/requests.h"
#include "tests/plain/devices.h"

namespace stowage::plain {

Amounts::Amounts(const model::ResourceList& list) {
  for (const auto& [name, amount] : list) {
    entries.emplace_back(name, name == "cpu" ? amount.milli() : amount.units());
  }
}

std::int64_t Amounts::of(const Symbol& resource) const {
  for (const auto& [name, amount] : entries) {
    if (name == resource) return amount;
  }
  return 0;
}

std::vector<HostPort> ports_of(const Pod& pod, const model::Release& release) {
  std::vector<HostPort> ports;
  for (const model::ContainerPort& port : model::host_ports(*pod.spec, release.sidecars_hold_host_ports)) {
    ports.emplace_back(port.host_ip, port.protocol, port.host_port);
  }
  return ports;
}

void World::put(const ObjectRef& object) {
  if (object->kind == Kind::Node) {
    nodes[object->name] = std::static_pointer_cast<const Node>(object);
    return;
  }
  if (object->kind != Kind::Pod) {
    objects.put(object);
    return;
  }
  const PodRef pod = std::static_pointer_cast<const Pod>(object);
  const ObjectName name{pod->ns, pod->name};
  const std::uint64_t arrival = pods.contains(name) ? pods[name].arrival : ++clock;
  const bool leaves_node =
      pods.contains(name) && pods[name].is_running() && pods[name].node != pod->node_name;
  if (leaves_node || pod->is_finished()) release_claims(*pod, objects);
  if (pods.contains(name)) take_off_node(name);
  PodState& state = pods[name];
  state = {.pod = pod,
           .node = pod->node_name,
           .start_time = pod->status.start_time,
           .arrival = arrival,
           .requested = Amounts(model::pod_requests(*pod, {.use_status = true}, release)),
           .non_zero_requested = Amounts(model::pod_non_zero_requests(*pod, release)),
           .ports = ports_of(*pod, release)};
  if (state.is_waiting() && (pod->spec->scheduling_gates.empty() || release.gated_pods_hold_nominations)) {
    state.nominated_node = pod->status.nominated_node_name;
  }
  if (!state.is_running()) return;
  join_claims(*pod, objects);
  for (const HostPort& port : state.ports) ports[state.node].insert(port);
}

void World::remove(Kind kind, const ObjectName& name) {
  if (kind == Kind::Node) {
    nodes.erase(name.name);
  } else if (kind != Kind::Pod) {
    objects.set(kind, name, nullptr);
  } else if (pods.contains(name)) {
    unbind(name);
    pods.erase(name);
  }
}

void World::bind(const ObjectName& name, const Symbol& node) {
  PodState& state = pods.at(name);
  state.node = node;
  state.nominated_node = {};
  if (state.start_time == model::kNoTime) state.start_time += static_cast<model::Time>(++clock);
  for (const HostPort& port : state.ports) ports[node].insert(port);
}

void World::unbind(const ObjectName& name) {
  release_claims(*pods.at(name).pod, objects);
  take_off_node(name);
}

void World::take_off_node(const ObjectName& name) {
  PodState& state = pods.at(name);
  if (state.is_running()) {
    for (const HostPort& port : state.ports) ports[state.node].erase(port);
  }
  state.node = {};
  state.start_time = model::kNoTime;
}

PodRef World::as_stored(const PodState& state) const {
  const bool came_on_its_node = !state.pod->node_name.empty() && !state.pod->uid.empty();
  if (!release.copies_topology_labels_to_pods || came_on_its_node || !nodes.contains(state.node))
    return state.pod;
  auto stored = std::make_shared<Pod>(*state.pod);
  for (const Symbol key : {"topology.kubernetes.io/zone", "topology.kubernetes.io/region"}) {
    if (const Symbol* value = model::find(nodes.at(state.node)->labels, key))
      model::set(stored->labels, key, *value);
  }
  return stored;
}

void NodeInfo::add(const PodState& pod) {
  pods.push_back(&pod);
  for (const HostPort& port : pod.ports) ports.insert(port);
  edits.push_back({&stored(pod), 1});
}

void NodeInfo::remove(const PodState& pod) {
  std::erase(pods, &pod);
  for (const HostPort& port : pod.ports) ports.erase(port);
  edits.push_back({&stored(pod), -1});
}

std::int64_t NodeInfo::requested(const Symbol& resource) const {
  std::int64_t sum = 0;
  for (const PodState* pod : pods) sum += pod->requested.of(resource);
  return sum;
}

std::int64_t NodeInfo::non_zero_requested(const Symbol& resource) const {
  std::int64_t sum = 0;
  for (const PodState* pod : pods) sum += pod->non_zero_requested.of(resource);
  return sum;
}

std::vector<NodeInfo> snapshot(const World& world) {
  std::vector<NodeInfo> nodes;
  std::map<Symbol, std::size_t> positions;
  nodes.reserve(world.nodes.size());
  for (const auto& [name, node] : world.nodes) {
    positions[name] = nodes.size();
    nodes.push_back({node, Amounts(node->allocatable)});
    if (world.ports.contains(name)) nodes.back().ports = world.ports.at(name);
  }
  for (const auto& [name, pod] : world.pods) {
    const auto at = positions.find(pod.is_running() ? pod.node : pod.nominated_node);
    if (at == positions.end()) continue;
    NodeInfo& info = nodes[at->second];
    (pod.is_running() ? info.pods : info.nominees).push_back(&pod);
    if (const PodRef stored = world.as_stored(pod); stored != pod.pod) info.relabelled[&pod] = stored;
  }
  return nodes;
}

}  // namespace stowage::plain
