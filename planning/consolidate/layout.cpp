#include "planning/consolidate/layout.h"

#include <fmt/core.h>

#include <algorithm>

#include "controllers/disruption/single_evictions.h"
#include "engine/cluster/counters.h"
#include "planning/eviction_policy.h"
#include "planning/prices.h"
#include "questions/node_selection.h"

namespace stowage::planning {
namespace {

constexpr std::string_view kSpreadPlugin = "PodTopologySpread";

}  // namespace

Layout::Layout(const Planner& planner, const controllers::DisruptionStart& start,
               const std::string& free_resource, std::vector<std::string>& warnings)
    : copy_(planner.replica.setup()) {
  copy_.apply(planner.replica.current_state());
  engine::Cluster& cluster = copy_.cluster();
  cluster.renumber();
  Prices prices(cluster, planner.catalogue);
  nodes.resize(cluster.nodes().size());
  live = cluster.live();
  for (const engine::NodeRecord* record : questions::live_nodes(cluster)) {
    Node& one = node(record->index) = {.name = record->name,
                                       .is_cordoned = record->node->unschedulable,
                                       .kept_by = why_not_to_remove(*record)};
    const model::Quantity* offered = model::find(record->node->allocatable, model::Symbol(free_resource));
    if (free_resource.empty()) one.price = prices.of(*record->node);
    if (offered != nullptr) one.price = static_cast<double>(offered->exact_milli()) / 1000;
    if (one.price == 0)
      one.kept_by = free_resource.empty() ? "it costs nothing" : "it has no " + free_resource;
  }
  prices.add_warning(warnings);
  dimensions_ = Dimensions(cluster.pods());
  replace_pods(planner, start);
  find_allowed_nodes();
}

void Layout::keep(NodeIndex index, const model::Pod& pod, const std::string& obstacle) {
  if (node(index).kept_by.empty())
    node(index).kept_by = fmt::format("pod {} must stay: {}", pod.full_name(), obstacle);
}

void Layout::replace_pods(const Planner& planner, const controllers::DisruptionStart& start) {
  engine::Cluster& cluster = copy_.cluster();
  controllers::SingleEvictions evictions(copy_, start);
  // An epoch may end here. Every epoch of a copy has the same nodes, so their indices stay.
  for (const engine::NodeRecord* record : questions::live_nodes(cluster)) {
    const NodeIndex index = record->index;
    Node& home = node(index);
    home.room = dimensions_.free_on(*record);
    planner.report_progress(10 * raw(index) / nodes.size());
    for (const engine::PodRecord* running : controllers::movable_pods(*record)) {
      if (running->pod->terminating) continue;
      Pod pod = {.requests = dimensions_.of(running->requests),
                 .home = index,
                 .running_id = running->id,
                 .running = running->pod};
      controllers::SingleEvictions::Result result = {.obstacle = why_not_to_move(*running)};
      const bool is_up_to_controllers = result.obstacle.empty();
      if (is_up_to_controllers) result = evictions.evict(*running);
      if (result.replacement == nullptr) {
        // A Job bears only so many failures, and which of its pods get them was a choice.
        const bool is_by_choice =
            is_up_to_controllers && pod.running->controller && pod.running->controller->kind == "Job";
        home.is_kept_by_choice = is_by_choice && (home.kept_by.empty() || home.is_kept_by_choice);
        keep(index, *pod.running, result.obstacle);
        continue;
      }
      evictions.note_placed(*result.replacement->pod);
      pod.id = result.replacement->id;
      const Amounts replacement = dimensions_.of(result.replacement->requests);
      home.room += pod.requests;
      pod.least_requests = smaller_of(pod.requests, replacement);
      pod.requests = larger_of(pod.requests, replacement);
      home.least_used += pod.least_requests;
      cluster.bind(pod.id, record->name);
      home.pods.push_back(static_cast<PodNumber>(pods.size()));
      pods.push_back(std::move(pod));
    }
  }
}

void Layout::find_allowed_nodes() {
  std::vector<engine::PodId> ids;
  ids.reserve(pods.size());
  for (const Pod& pod : pods) ids.push_back(pod.id);
  probe_.emplace(copy_.scheduler(), ids);
  engine::NodeSet allowed;
  for (Pod& pod : pods) {
    const bool can_be_tried = probe_->lift(pod.id);
    allowed = probe_->eligible();
    pod.eligible = sets.intern(allowed);
    if (allowed.count() == (allowed.contains(pod.home) ? 1 : 0)) {
      node(pod.home).is_kept_by_choice = false;
      keep(pod.home, *pod.running,
           can_be_tried ? "no other node suits it"
                        : "its replacement would be gated, skipped, unknown or refused at PreFilter");
    }
    keep_to_home_domains(pod, allowed);
    pod.allowed = sets.intern(allowed);
    probe_->put(pod.home);
  }
}

// Where an app is spread evenly, the scheduler takes a replacement only in the domain that the pod has left.
// A search that knows so need not count, which it could not while it holds other replicas in the air.
void Layout::keep_to_home_domains(Pod& pod, engine::NodeSet& allowed) {
  engine::Cluster& cluster = copy_.cluster();
  std::vector<const engine::Topology*> topologies;
  for (const model::TopologySpreadConstraint& constraint :
       cluster.pod(pod.id).pod->spec->topology_spread_constraints) {
    if (constraint.do_not_schedule)
      topologies.push_back(&cluster.counters().topology(constraint.topology_key));
  }
  const auto has_home_domain = [&](const engine::Topology* topology) {
    return topology->is_coarse() && topology->domain_of(pod.home) != engine::kNoDomain;
  };
  if (topologies.empty() || !std::ranges::all_of(topologies, has_home_domain) || !probe_->fits(pod.home))
    return;
  engine::NodeSet near = allowed;
  for (const engine::Topology* topology : topologies)
    near.intersect(topology->set_of(topology->domain_of(pod.home)));
  // In a small cluster the way to another domain may be the only one, and counting is seldom wrong.
  constexpr std::size_t kFewNodes = 4;
  if (near.count() <= kFewNodes) return;
  allowed = std::move(near);
  pod.keeps_domains = true;
}

bool Layout::lift(PodNumber pod) {
  if (!probe_->lift(pods[pod].id)) return false;
  if (pods[pod].keeps_domains) probe_->ignore(kSpreadPlugin);
  return true;
}

}  // namespace stowage::planning
