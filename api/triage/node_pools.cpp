#include "api/triage/node_pools.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "model/node_zone.h"
#include "questions/node_selection.h"

namespace stowage::api {
namespace {

constexpr std::size_t kMostPools = 4;
constexpr std::size_t kMostSamples = 12;

// Every provider has a label of its own, but their names end alike.
std::string pool_name(const model::Node& node) {
  for (const auto& [key, value] : node.labels) {
    const std::string lower = absl::AsciiStrToLower(key.str());
    for (const char* ending : {"pool", "nodegroup", "nodegroup-name", "instancegroup"}) {
      if (lower.ends_with(ending)) return "pool " + value.str();
    }
  }
  const model::Symbol* type = model::find(node.labels, "node.kubernetes.io/instance-type");
  return type != nullptr ? "type " + type->str() : "";
}

bool could_hold(const model::Node& node, const model::PodSpec& spec,
                const model::RequiredNodeAffinity& affinity) {
  if (!affinity.matches(node) || !model::tolerates_hard_taints(spec.tolerations, node.taints)) return false;
  model::ResourceList total;
  for (const model::Container& container : spec.containers) {
    for (const auto& [name, amount] : container.resources.requests) model::entry(total, name) += amount;
  }
  return std::ranges::all_of(total, [&](const model::Resource& request) {
    const model::Quantity* room = model::find(node.allocatable, request.name);
    return request.amount <= (room != nullptr ? *room : model::Quantity());
  });
}

struct PoolMembers {
  std::string name;
  std::vector<const model::Node*> nodes;
};

// Largest first. Nodes of one pool that differ in size count as two.
std::vector<PoolMembers> all_pools(engine::Cluster& cluster, const controllers::DisruptedNodes& disrupted) {
  std::map<std::tuple<std::string, std::int64_t, std::int64_t>, std::vector<const model::Node*>> by_kind;
  for (const engine::NodeRecord* record : questions::live_nodes(cluster)) {
    // A new node would not come up where the others have just failed.
    if (std::ranges::binary_search(disrupted.failed, record->name)) continue;
    by_kind[{pool_name(*record->node), record->usage.cpu_milli.allocatable,
             record->usage.memory_bytes.allocatable >> 30}]
        .push_back(record->node.get());
  }
  std::vector<PoolMembers> pools;
  pools.reserve(by_kind.size());
  for (auto& [kind, nodes] : by_kind) pools.push_back({std::get<0>(kind), std::move(nodes)});
  std::ranges::stable_sort(pools, std::greater(), [](const PoolMembers& pool) { return pool.nodes.size(); });
  return pools;
}

// Adds the pool's first node in each zone that could hold such a pod. False if there is none.
bool add_samples(std::vector<model::Symbol>& samples, const PoolMembers& pool, const model::PodSpec& spec) {
  const model::RequiredNodeAffinity affinity(spec);
  std::set<model::Symbol> zones;
  for (const model::Node* node : pool.nodes) {
    const model::Symbol zone = model::zone_of(*node);
    if (zones.contains(zone) || !could_hold(*node, spec, affinity)) continue;
    zones.insert(zone);
    if (samples.size() < kMostSamples && std::ranges::count(samples, node->name) == 0)
      samples.push_back(node->name);
  }
  return !zones.empty();
}

}  // namespace

std::vector<NodePool> pools_for(std::span<const engine::Decision* const> failures, engine::Cluster& cluster,
                                const controllers::DisruptedNodes& disrupted) {
  constexpr std::size_t kMostSpecs = 100;
  std::vector<const model::PodSpec*> specs;
  for (const engine::Decision* failure : failures) {
    const model::PodSpec* spec = &*failure->pod->spec;
    if (failure->status != engine::Status::unschedulable) return {};
    if (specs.size() < kMostSpecs && std::ranges::count(specs, spec) == 0) specs.push_back(spec);
  }
  if (specs.empty()) return {};

  const std::vector<PoolMembers> pools = all_pools(cluster, disrupted);
  std::vector<NodePool> found;
  for (const PoolMembers& pool : pools) {
    NodePool whole = {pool.name};
    const auto has_node = [&](const model::PodSpec* spec) { return add_samples(whole.samples, pool, *spec); };
    if (found.size() < kMostPools && std::ranges::all_of(specs, has_node)) found.push_back(std::move(whole));
  }
  if (!found.empty()) return found;

  NodePool mix;
  for (const model::PodSpec* spec : specs) {
    const auto has_node = [&](const PoolMembers& pool) { return add_samples(mix.samples, pool, *spec); };
    if (std::ranges::none_of(pools, has_node)) return {};
  }
  return {mix};
}

}  // namespace stowage::api
