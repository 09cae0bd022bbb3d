#include "engine/self_check.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>

#include "engine/cluster/counters.h"

namespace stowage::engine {
namespace {

using Differences = std::vector<std::string>;

void check_pods(const Cluster& cluster, Differences& differences) {
  for (const PodRecord* record : cluster.pods()) {
    const Pod& pod = *record->pod;
    const NodeRecord* node = record->node;
    if (node != nullptr &&
        (record->position >= node->pods.size() || node->pods[record->position] != record)) {
      differences.push_back("pod " + pod.full_name() + " is missing from its node");
    }
    if (cluster.find_pod(pod.ns, pod.name) == nullptr ||
        (!pod.uid.empty() && cluster.find_pod_by_uid(pod.uid) != record)) {
      differences.push_back("pod " + pod.full_name() + " cannot be found by name or UID");
    }
  }
}

void check_node(const NodeRecord& record, const model::Release& release, Differences& differences) {
  NodeUsage usage;
  usage.set_allocatable(record.node->allocatable);
  for (const PodRecord* resident : record.pods) {
    PodRecord fresh;
    fresh.read(resident->pod, release);
    usage.add(fresh);
  }
  // The node may hold fewer ports than its pods: see NodeUsage::host_ports.
  const std::vector<model::ContainerPort> asked = std::exchange(usage.host_ports, record.usage.host_ports);
  const auto is_asked = [&](const model::ContainerPort& port) {
    return std::count(asked.begin(), asked.end(), port) == 1;
  };
  if (usage != record.usage || !std::all_of(usage.host_ports.begin(), usage.host_ports.end(), is_asked)) {
    differences.push_back("the totals of node " + record.name.str() + " differ from its pods'");
  }
}

// Compares cached columns with the rules that they came from.
class ColumnCheck {
 public:
  ColumnCheck(SchedulerState& state, Differences& differences) : state_(state), differences_(differences) {}

  void check(const Plan& plan) {
    for (const PreparedRule* prepared : plan.rules) {
      if (!prepared->lasts) continue;  // Its rule may point at objects that are gone.
      prepared->plugin->plugin->run_before_attempt(state_.cluster);
      if (is_due(prepared->verdicts)) {
        const auto column = state_.verdicts(*prepared);
        compare(prepared->plugin->info.name,
                [&](NodeIndex node) { return column->passed().contains(node) == passes(*prepared, node); });
      }
      if (is_due(prepared->scores)) {
        const auto column = state_.scores(*prepared);
        compare(prepared->plugin->info.name, [&](NodeIndex node) {
          return !column->has(node) || column->at(node) == score(*prepared, node);
        });
      }
    }
    if (is_due(plan.ranks)) check_ranks(plan);
  }

 private:
  void check_ranks(const Plan& plan) {
    const auto column = state_.ranks(plan);
    compare("resource", [&](NodeIndex node) {
      const auto passes_rule = [&](const PreparedRule* prepared) { return passes(*prepared, node); };
      if (!std::all_of(plan.spec_filters.begin(), plan.spec_filters.end(), passes_rule) ||
          !std::all_of(plan.rank_filters.begin(), plan.rank_filters.end(), passes_rule)) {
        return !column->passed().contains(node);
      }
      if (column->has_invalid_score()) return column->passed().contains(node);
      std::int64_t sum = 0;
      for (const PreparedRule* prepared : plan.rank_scorers)
        sum += score(*prepared, node) * prepared->plugin->weight;
      return column->passed().contains(node) && column->at(node) == sum && sum <= column->bound();
    });
    if (column->passed().count_common(state_.cluster.live()) != column->passed_count()) {
      differences_.emplace_back("a cached resource column has the wrong number of nodes");
    }
  }

  bool is_due(const ColumnCache::Slot* slot) {
    return slot != nullptr && slot->is_resident() && seen_.insert(slot).second;
  }
  bool passes(const PreparedRule& prepared, NodeIndex node) const {
    return prepared.filter().check(NodeView(state_.cluster.node(node))).passed();
  }
  std::int64_t score(const PreparedRule& prepared, NodeIndex node) const {
    const Cluster& cluster = state_.cluster;
    std::int64_t value = 0;
    prepared.scorer().score({cluster, cluster.live(), cluster.node_count()}, {&node, 1}, &value);
    return value;
  }
  void compare(const std::string& what, const std::function<bool(NodeIndex)>& is_right) {
    state_.cluster.live().for_each([&](NodeIndex node) {
      if (is_right(node)) return;
      differences_.push_back("a cached " + what + " column is wrong for node " +
                             state_.cluster.node(node).name.str());
    });
  }

  SchedulerState& state_;
  Differences& differences_;
  absl::flat_hash_set<const ColumnCache::Slot*> seen_;
};

}  // namespace

std::vector<std::string> find_differences(SchedulerState& state, Classes& classes) {
  Differences differences;
  const Cluster& cluster = state.cluster;
  check_pods(cluster, differences);
  cluster.live().for_each(
      [&](NodeIndex node) { check_node(cluster.node(node), cluster.kubernetes(), differences); });
  if (cluster.live().count() != cluster.node_count())
    differences.emplace_back("the number of nodes is wrong");
  cluster.counters().self_check(differences);
  for (const Profile& profile : state.profiles.all()) {
    for (const ActivePlugin& active : profile.plugins) active.plugin->self_check(cluster, differences);
  }
  ColumnCheck columns(state, differences);
  for (const PodClass& pod_class : classes.all()) {
    try {
      if (pod_class.plan != nullptr) columns.check(*pod_class.plan);
    } catch (const AttemptError&) {
      continue;  // A plugin that fails leaves no column to compare.
    }
  }
  return differences;
}

}  // namespace stowage::engine
