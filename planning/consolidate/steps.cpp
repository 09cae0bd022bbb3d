#include "planning/consolidate/steps.h"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <functional>

#include "controllers/cluster/pod_roles.h"
#include "controllers/disruption/node_states.h"
#include "controllers/disruption/single_evictions.h"

namespace stowage::planning {
namespace {

using Action = Consolidation::Step::Action;

engine::NodeSet set_of(const Layout& layout, std::span<const NodeIndex> nodes) {
  engine::NodeSet set(layout.nodes.size());
  for (const NodeIndex node : nodes) set.insert(node);
  return set;
}

// A node that was cordoned before the plan stays so.
void add_cordon_step(Steps& steps, Action action, const engine::NodeSet& nodes, const Layout& layout) {
  std::vector<NodeIndex> list = nodes.list();
  std::erase_if(list, [&](NodeIndex node) { return layout.node(node).is_cordoned; });
  if (!list.empty()) steps.push_back({action, std::move(list)});
}

void add_last_steps(Steps& steps, engine::NodeSet cordoned, const engine::NodeSet& leaving, bool deletes,
                    const Layout& layout) {
  if (deletes) {
    steps.push_back({Action::remove, leaving.list()});
    cordoned.subtract(leaving);
  }
  add_cordon_step(steps, Action::uncordon, cordoned, layout);
}

}  // namespace

Steps plain_steps(const Layout& layout, std::span<const NodeIndex> leaving, bool deletes) {
  if (leaving.empty()) return {};
  const engine::NodeSet nodes = set_of(layout, leaving);
  std::vector<Layout::PodNumber> pods;
  nodes.for_each(
      [&](NodeIndex node) { std::ranges::copy(layout.node(node).pods, std::back_inserter(pods)); });
  if (pods.empty() && !deletes) return {};
  Amounts shares;
  for (const Layout::Pod& pod : layout.pods) shares += pod.requests;
  for (double& total : shares.of) total = total > 0 ? 1 / total : 0;
  std::ranges::stable_sort(pods, std::greater(),
                           [&](Layout::PodNumber pod) { return shares.dot(layout.pods[pod].requests); });

  Steps steps;
  add_cordon_step(steps, Action::cordon, nodes, layout);
  if (!pods.empty()) steps.push_back({.action = Action::evict, .pods = std::move(pods)});
  add_last_steps(steps, nodes, nodes, deletes, layout);
  return steps;
}

Steps steered_steps(const Layout& layout, const Packing& packing, std::span<const Layout::PodNumber> order,
                    bool deletes) {
  if (order.empty()) return plain_steps(layout, packing.leaving, deletes);
  const engine::NodeSet leaving = set_of(layout, packing.leaving);
  engine::NodeSet cordoned = leaving;
  for (const Layout::PodNumber pod : order) cordoned.unite(layout.sets[layout.pods[pod].eligible]);

  Steps steps;
  add_cordon_step(steps, Action::cordon, cordoned, layout);
  NodeIndex open = engine::kNoNode;
  for (const Layout::PodNumber pod : order) {
    if (const NodeIndex target = packing.targets[pod]; target != open) {
      if (open != engine::kNoNode) steps.push_back({Action::cordon, {open}});
      steps.push_back({Action::uncordon, {open = target}});
      steps.push_back({Action::evict});
    }
    steps.back().pods.push_back(pod);
  }
  cordoned.erase(open);
  add_last_steps(steps, cordoned, leaving, deletes, layout);
  return steps;
}

std::optional<Mishap> carry_out(const Steps& steps, const Layout& layout,
                                const controllers::DisruptionStart& start, ClusterReplica& replica) {
  engine::Cluster& cluster = replica.cluster();
  controllers::SingleEvictions evictions(replica, start);
  absl::flat_hash_map<NodeIndex, model::NodeRef> uncordoned;
  for (const Step& step : steps) {
    for (const NodeIndex node : step.nodes) {
      const engine::NodeRecord& record = *cluster.find_node(layout.node(node).name);
      if (step.action == Action::cordon) {
        uncordoned[node] = record.node;
        controllers::cordon(cluster, record.name);
      } else if (step.action == Action::uncordon) {
        cluster.put_node(uncordoned.at(node));
      } else {
        for (const engine::PodRecord* daemon : controllers::in_arrival_order(record)) replica.remove(*daemon);
        cluster.remove_node(layout.node(node).name);
      }
    }
    for (const Layout::PodNumber pod : step.pods) {
      controllers::SingleEvictions::Result result = evictions.evict(cluster.pod(layout.pods[pod].running_id));
      if (result.replacement == nullptr) return Mishap{pod, std::move(result.obstacle)};
      const engine::Decision decision =
          place_without_preempting(replica, {&result.replacement->id, 1}).front();
      if (decision.status != engine::Status::placed) return Mishap{pod, "its replacement may get no node"};
      if (cluster.find_node(decision.node)->node->unschedulable)
        return Mishap{pod, "its replacement tolerates a cordon"};
      evictions.note_placed(*decision.pod);
    }
  }
  return std::nullopt;
}

}  // namespace stowage::planning
