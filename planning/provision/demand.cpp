#include "planning/provision/demand.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <numeric>

#include "engine/cluster/counters.h"
#include "engine/probe.h"
#include "model/requests.h"
#include "planning/node_sets.h"

namespace stowage::planning {
namespace {

using engine::NodeIndex;
using engine::NodeSet;
using PodRecords = std::vector<const engine::PodRecord*>;

// One new node of each template, to hold pods against. Make it under an Undo.
struct Showroom {
  Showroom(ClusterReplica& replica, const Catalogue& catalogue, const PodRecords& pods) : dimensions(pods) {
    const questions::AddedNodes names = catalogue.launch(Purchase(catalogue.size(), 1), replica);
    std::vector<engine::PodId> ids;
    for (const engine::PodRecord* pod : pods) ids.push_back(pod->id);
    probe.emplace(replica.scheduler(), ids);
    old_nodes = replica.cluster().live();
    for (const std::vector<model::Symbol>& one : names) {
      const engine::NodeRecord& node = *replica.cluster().find_node(one.front());
      nodes.push_back(node.index);
      rooms.push_back(larger_of(dimensions.free_on(node), {}));
      old_nodes.erase(node.index);
    }
  }

  Dimensions dimensions;
  std::optional<engine::Probe> probe;
  std::vector<NodeIndex> nodes;  // These two are by template.
  std::vector<Amounts> rooms;
  NodeSet old_nodes;
};

// Of the decisions' pods, those that still exist and that more room could matter to.
PodRecords pods_of(std::span<const engine::Decision> decisions, const engine::Cluster& cluster,
                   bool placed_too) {
  PodRecords pods;
  for (const engine::Decision& decision : decisions) {
    const engine::PodRecord* record = cluster.find_pod(decision.pod->ns, decision.pod->name);
    const bool counts =
        decision.status == engine::Status::unschedulable || (placed_too && decision.has_node());
    if (counts && record != nullptr && record->pod == decision.pod) pods.push_back(record);
  }
  return pods;
}

// Calls `visit(key, group, is_alone)` for each topology key over which the pod's rules keep it apart from
// others like it. `group` is equal for the pods that a rule counts together, and `is_alone` if no two may
// share a domain.
template <class Visit>
void for_each_separation(const engine::PodRecord& record, Visit visit) {
  static const model::Symbol kHost = "kubernetes.io/hostname";
  const model::Pod& pod = *record.pod;
  const auto offer = [&](const model::Symbol& key, bool is_alone, const auto&... what) {
    model::KeyWriter group;
    group.write(key, is_alone, what...);
    visit(key, std::string(group.bytes()), is_alone);
  };
  for (const model::TopologySpreadConstraint& one : pod.spec->topology_spread_constraints) {
    if (one.do_not_schedule && model::matches(one.label_selector, pod.labels))
      offer(one.topology_key, false, pod.ns, one.label_selector);
  }
  if (pod.spec->affinity) {
    for (const model::PodAffinityTerm& term : pod.spec->affinity->pod_anti.required) {
      const bool is_of_own_namespace = term.namespaces.empty() && !term.namespace_selector;
      if (is_of_own_namespace && model::matches(term.label_selector, pod.labels))
        offer(term.topology_key, true, pod.ns, term.label_selector);
    }
  }
  if (!record.has_host_ports()) return;
  for (const model::ContainerPort& port : record.host_ports())
    offer(kHost, true, port.host_port, port.protocol, port.host_ip);
}

// Sums pods by the nodes that they could go to.
class NeedBuilder {
 public:
  explicit NeedBuilder(const Showroom& showroom) : showroom_(showroom) {}

  // `apart` names pods of which no two share a node, or is empty.
  void add(const NodeSet& nodes, const Amounts& requests, const std::string& apart) {
    const NodeSets::Id set = sets_.intern(nodes);
    if (set == own_.size()) own_.emplace_back();
    own_[set].amounts += requests;
    if (!apart.empty()) own_[set].most_apart = std::max(own_[set].most_apart, ++apart_[{set, apart}]);
  }

  // `free` is by node index, and counts for the old nodes of a set.
  std::vector<Demand::Need> needs(const std::vector<Amounts>& free) {
    constexpr std::size_t kMostSets = 256;
    std::vector<NodeSets::Id> heaviest(own_.size());
    std::iota(heaviest.begin(), heaviest.end(), 0);
    std::ranges::stable_sort(heaviest, std::greater(),
                             [&](NodeSets::Id set) { return own_[set].amounts[Dimensions::kCpu]; });
    heaviest.resize(std::min(heaviest.size(), kMostSets));
    std::vector<Demand::Need> needs;
    needs.reserve(heaviest.size());
    for (const NodeSets::Id set : heaviest) needs.push_back(need_of(sets_[set], free));
    // Sets that overlap may together ask for more than each does.
    std::vector<NodeSet> unions;
    for (NodeSets::Id set = 0; set < own_.size(); ++set) {
      NodeSet joined = sets_[set];
      const auto apart =
          std::ranges::partition(unions, [&](const NodeSet& one) { return !one.intersects(sets_[set]); });
      for (const NodeSet& one : apart) joined.unite(one);
      unions.erase(apart.begin(), apart.end());
      unions.push_back(std::move(joined));
    }
    for (const NodeSet& nodes : unions) needs.push_back(need_of(nodes, free));
    return needs;
  }

 private:
  struct Own {
    Amounts amounts;
    double most_apart = 0;
  };

  Demand::Need need_of(const NodeSet& nodes, const std::vector<Amounts>& free) const {
    Demand::Need need;
    for (std::size_t item = 0; item < showroom_.nodes.size(); ++item) {
      if (nodes.contains(showroom_.nodes[item])) need.templates.push_back(static_cast<int>(item));
    }
    for (NodeSets::Id inner = 0; inner < own_.size(); ++inner) {
      if (!sets_[inner].is_within(nodes)) continue;
      need.amounts += own_[inner].amounts;
      need.nodes = std::max(need.nodes, own_[inner].most_apart);
    }
    nodes.for_each_common(showroom_.old_nodes, [&](NodeIndex node) {
      need.amounts -= larger_of(free[raw(node)], {});
      need.nodes -= 1;
    });
    return need;
  }

  const Showroom& showroom_;
  NodeSets sets_;
  std::vector<Own> own_;  // By set.
  std::map<std::pair<NodeSets::Id, std::string>, double> apart_;
};

// Reads which nodes each pod could go to, if other pods were not in its way.
class DemandReader {
 public:
  DemandReader(Showroom& showroom, engine::Cluster& cluster)
      : for_search(showroom), for_bound(showroom), showroom_(showroom), cluster_(cluster) {}

  void add(const engine::PodRecord& pod) {
    const bool is_left_over = pod.node == nullptr;
    const Amounts requests = showroom_.dimensions.of(pod.requests);
    NodeSet nodes = nodes_for(pod);
    std::string apart;
    std::vector<std::pair<const engine::Topology*, std::string>> spread;
    for_each_separation(pod, [&](const model::Symbol& key, const std::string& group, bool is_alone) {
      if (key != "kubernetes.io/hostname") {
        spread.emplace_back(&cluster_.counters().topology(key), group);
      } else if (is_alone && apart.empty()) {
        apart = group;
      }
    });
    for_bound.add(nodes, requests, apart);
    nodes.subtract(showroom_.old_nodes);
    if (!is_left_over || nodes.empty()) return;
    // Once for the app as a whole, since it counts its nodes over all domains.
    if (!apart.empty()) for_search.add(nodes, {}, apart);
    if (!spread.empty()) keep_next_domain(*spread.front().first, spread.front().second, nodes);
    for_search.add(nodes, requests, {});
  }

  NeedBuilder for_search;
  NeedBuilder for_bound;

 private:
  NodeSet nodes_for(const engine::PodRecord& pod) {
    engine::Probe& probe = *showroom_.probe;
    probe.lift(pod.id);
    const NodeSet& eligible = probe.eligible();
    model::KeyWriter key;
    key.write(eligible_sets_.intern(eligible), pod.requests.cpu_milli, pod.requests.memory_bytes,
              pod.requests.ephemeral_bytes);
    for (const engine::ScalarRequest& scalar : pod.requests.scalars) key.write(scalar.name, scalar.amount);
    if ((pod.features & ~engine::kScalarRequests) != 0)
      key.write(reinterpret_cast<std::uintptr_t>(&*pod.pod->spec));
    const auto [entry, is_new] = known_.try_emplace(std::string(key.bytes()), eligible);
    if (!is_new) return entry->second;
    probe.ignore("PodTopologySpread");
    probe.ignore("InterPodAffinity");
    for (const NodeIndex node : showroom_.nodes) {
      if (eligible.contains(node) && !probe.fits(node)) entry->second.erase(node);
    }
    return entry->second;
  }

  // The replicas of an app take its domains in turn, and each app starts at another.
  void keep_next_domain(const engine::Topology& topology, const std::string& group, NodeSet& nodes) {
    std::set<engine::Domain> domains;
    nodes.for_each([&](NodeIndex node) { domains.insert(topology.domain_of(node)); });
    domains.erase(engine::kNoDomain);
    if (domains.empty()) return;
    std::size_t& turn = turns_.try_emplace(group, turns_.size()).first->second;
    const engine::Domain next =
        *std::next(domains.begin(), static_cast<std::ptrdiff_t>(turn++ % domains.size()));
    nodes.for_each([&](NodeIndex node) { nodes.assign(node, topology.domain_of(node) == next); });
  }

  Showroom& showroom_;
  engine::Cluster& cluster_;
  NodeSets eligible_sets_;
  absl::flat_hash_map<std::string, NodeSet> known_;
  std::map<std::string, std::size_t> turns_;
};

}  // namespace

Demand::Demand(const Planner& planner, const Catalogue& catalogue, const std::set<std::string>& excused) {
  ClusterReplica& replica = planner.replica;
  engine::Cluster& cluster = replica.cluster();
  const Undo undo(replica);
  PodRecords records = pods_of(planner.place_pods(replica).others.decisions, cluster, true);
  pods = records.size();
  if (!excused.empty())
    std::erase_if(records,
                  [&](const engine::PodRecord* pod) { return excused.contains(pod->pod->full_name()); });
  Showroom showroom(replica, catalogue, records);
  DemandReader reader(showroom, cluster);
  for (const engine::PodRecord* pod : records) {
    if (pod->node == nullptr) largest_pod = larger_of(largest_pod, showroom.dimensions.of(pod->requests));
    reader.add(*pod);
  }
  // The reader has lifted every pod, so the old nodes show all the room that they have for them.
  std::vector<Amounts> free;
  for (const engine::NodeRecord* node : cluster.nodes()) free.push_back(showroom.dimensions.free_on(*node));
  rooms = showroom.rooms;
  needs = reader.for_search.needs(free);
  least_needs = reader.for_bound.needs(free);
}

Purchase top_up(ClusterReplica& replica, const Catalogue& catalogue,
                std::span<const engine::Decision> decisions) {
  constexpr std::size_t kMostPodsTried = 512;
  const PodRecords pods = pods_of(decisions, replica.cluster(), false);
  if (pods.empty()) return {};
  const Undo undo(replica);
  Showroom showroom(replica, catalogue, pods);
  std::vector<std::size_t> cheapest_first(catalogue.size());
  std::iota(cheapest_first.begin(), cheapest_first.end(), 0);
  std::ranges::stable_sort(cheapest_first, {}, [&](std::size_t item) { return catalogue.price(item); });

  std::map<std::size_t, Amounts> wanted;
  const std::size_t stride = (pods.size() + kMostPodsTried - 1) / kMostPodsTried;
  for (std::size_t i = 0; i < pods.size(); i += stride) {
    if (!showroom.probe->lift(pods[i]->id)) continue;
    const auto item = std::ranges::find_if(
        cheapest_first, [&](std::size_t one) { return showroom.probe->fits(showroom.nodes[one]); });
    if (item != cheapest_first.end()) wanted[*item] += showroom.dimensions.of(pods[i]->requests);
  }
  Purchase more(wanted.empty() ? 0 : catalogue.size());
  for (const auto& [item, amounts] : wanted) {
    for (std::size_t r = 0; r < Amounts::kSize; ++r) {
      if (showroom.rooms[item][r] <= 0) continue;
      const double nodes = std::ceil(amounts[r] * static_cast<double>(stride) / showroom.rooms[item][r]);
      more[item] = std::max(more[item], static_cast<std::int64_t>(nodes));
    }
  }
  return more;
}

}  // namespace stowage::planning
