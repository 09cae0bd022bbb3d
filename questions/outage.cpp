#include "questions/outage.h"

#include <algorithm>
#include <map>

#include "kube/input/error.h"
#include "kube/input/selector.h"
#include "model/policy.h"
#include "questions/asking.h"
#include "questions/usage.h"

namespace stowage::questions {
namespace {

model::LabelSelector node_selector_from(const std::string& text) {
  if (text.empty()) throw Error(Error::Code::invalid_input, "a node selector is empty");
  try {
    return kube::parse_selector(text);
  } catch (const kube::InputError& error) {
    throw Error(Error::Code::invalid_input, error.what());
  }
}

// What its controller would make in its place, under the same name.
model::PodRef replacement_for(const model::Pod& pod) {
  auto replacement = std::make_shared<model::Pod>(pod);
  replacement->node_name = {};
  replacement->status = {};
  return replacement;
}

}  // namespace

bool is_daemon_pod(const model::Pod& pod) { return pod.controller && pod.controller->kind == "DaemonSet"; }

bool is_static_pod(const model::Pod& pod) {
  static const model::Symbol kMirror = "kubernetes.io/config.mirror";
  return (pod.controller && pod.controller->kind == "Node") ||
         model::find(pod.annotations, kMirror) != nullptr;
}

bool is_for_missing_node(const model::Pod& pod, const engine::Cluster& cluster) {
  if (!is_daemon_pod(pod) || !pod.spec->affinity || !pod.spec->affinity->node.required) return false;
  for (const model::NodeSelectorTerm& term : pod.spec->affinity->node.required->terms) {
    for (const model::Requirement& field : term.match_fields) {
      if (field.op == model::Operator::In && field.values.size() == 1) {
        return cluster.find_node(field.values.front()) == nullptr;
      }
    }
  }
  return false;
}

std::vector<model::Symbol> select_nodes(engine::Cluster& cluster, const WhatIfQuestion::Nodes& nodes) {
  std::vector<model::Symbol> names;
  for (const std::string& name : nodes.names) {
    if (cluster.find_node(names.emplace_back(name)) == nullptr) {
      throw Error(Error::Code::not_found, "the cluster has no node " + kube::quote(name));
    }
  }
  for (const std::string& text : nodes.selectors) {
    const model::LabelSelector selector = node_selector_from(text);
    const std::size_t before = names.size();
    for (const engine::NodeRecord* node : live_nodes(cluster)) {
      if (selector.matches(node->node->labels)) names.push_back(node->name);
    }
    if (names.size() == before) throw Error(Error::Code::not_found, "no node matches " + kube::quote(text));
  }
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  return names;
}

void Outage::drain(ClusterReplica& replica, const model::Symbol& name) {
  const engine::NodeRecord* record = replica.cluster().find_node(name);
  if (record == nullptr) return;
  vacate(replica, *record, true);
  auto cordoned = std::make_shared<model::Node>(*record->node);
  cordoned->unschedulable = true;
  const model::Taint taint = {.key = "node.kubernetes.io/unschedulable"};
  if (std::ranges::find(cordoned->taints, taint) == cordoned->taints.end()) cordoned->taints.push_back(taint);
  replica.cluster().put_node(std::move(cordoned));
}

// The pods that stay count nowhere once their node is gone.
void Outage::remove(ClusterReplica& replica, const model::Symbol& name) {
  const engine::NodeRecord* record = replica.cluster().find_node(name);
  if (record == nullptr) return;
  vacate(replica, *record, false);
  replica.cluster().remove_node(name);
}

void Outage::vacate(ClusterReplica& replica, const engine::NodeRecord& node, bool evicts) {
  for (const engine::PodRecord* record : controllers::in_arrival_order(node)) {
    const model::PodRef pod = record->pod;
    if (is_daemon_pod(*pod) || is_static_pod(*pod) || pod->is_finished()) continue;
    if (pod->terminating) {  // It is leaving anyway, and its controller has already replaced it.
      replica.remove(*record);
      continue;
    }
    if (evicts) evicted_.push_back(pod);
    if (!pod->controller) {
      lost.push_back(pod);
      replica.remove(*record);
      continue;
    }
    if (ClusterReplica::is_assumed(*record)) replica.forget(*record);
    origins.push_back(node.name);
    displaced.push_back(replica.cluster().put_pod(replacement_for(*pod)));
    renew_ephemeral_claims(replica.cluster(), *pod);
  }
}

std::vector<WhatIf::Blocker> Outage::blockers(const model::ObjectStore& objects) const {
  std::map<model::Symbol, std::vector<const model::Pod*>> by_namespace;
  for (const model::PodRef& pod : evicted_) by_namespace[pod->ns].push_back(pod.get());
  std::vector<WhatIf::Blocker> blockers;
  objects.for_each<model::PodDisruptionBudget>([&](const model::PodDisruptionBudget& budget) {
    const std::int64_t evictions = std::ranges::count_if(by_namespace[budget.ns], [&](const model::Pod* pod) {
      return model::matches(budget.selector, pod->labels) &&
             std::ranges::find(budget.disrupted_pods, pod->name) == budget.disrupted_pods.end();
    });
    if (evictions > std::max(budget.disruptions_allowed, 0)) {
      blockers.push_back({budget.full_name(), evictions, budget.disruptions_allowed});
    }
  });
  return blockers;
}

}  // namespace stowage::questions
