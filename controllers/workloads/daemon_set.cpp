#include "controllers/workloads/daemon_set.h"

#include <algorithm>

#include "controllers/workloads/pod_template.h"
#include "model/names.h"

namespace stowage::controllers {
namespace {

void add_daemon_tolerations(model::PodSpec& spec) {
  const auto tolerate = [&](const std::string& condition, model::TaintEffect effect) {
    model::Toleration wanted{
        .key = model::Symbol("node.kubernetes.io/" + condition), .exists = true, .effect = effect};
    if (std::find(spec.tolerations.begin(), spec.tolerations.end(), wanted) == spec.tolerations.end()) {
      spec.tolerations.push_back(std::move(wanted));
    }
  };
  for (const char* condition : {"not-ready", "unreachable"})
    tolerate(condition, model::TaintEffect::NoExecute);
  for (const char* condition : {"disk-pressure", "memory-pressure", "pid-pressure", "unschedulable"}) {
    tolerate(condition, model::TaintEffect::NoSchedule);
  }
  if (spec.host_network) tolerate("network-unavailable", model::TaintEffect::NoSchedule);
}

}  // namespace

DaemonPods::DaemonPods(const model::Workload& daemon_set)
    : DaemonPods(daemon_set, revision_label(daemon_set)) {}

DaemonPods::DaemonPods(const model::Workload& daemon_set, const model::Symbol& revision)
    : model_pod_(pod_from_template(daemon_set)), affinity_(*model_pod_.spec) {
  add_daemon_tolerations(model_pod_.spec.edit());
  const model::Symbol* generation = find(daemon_set.annotations, "deprecated.daemonset.template.generation");
  set(model_pod_.labels, "controller-revision-hash", revision);
  set(model_pod_.labels, "pod-template-generation", generation != nullptr ? *generation : "1");
}

bool DaemonPods::runs_on(const model::Node& node) const {
  return (model_pod_.node_name.empty() || model_pod_.node_name == node.name) && affinity_.matches(node) &&
         model::tolerates_hard_taints(model_pod_.spec->tolerations, node.taints);
}

bool DaemonPods::stays_on(const model::Node& node) const {
  const auto evicts = [&](const model::Taint& taint) {
    return taint.effect == model::TaintEffect::NoExecute &&
           !model::tolerates(model_pod_.spec->tolerations, taint);
  };
  return (model_pod_.node_name.empty() || model_pod_.node_name == node.name) && affinity_.matches(node) &&
         std::ranges::none_of(node.taints, evicts);
}

std::shared_ptr<model::Pod> DaemonPods::make(const model::Node& node, model::Symbol name) const {
  auto pod = std::make_shared<model::Pod>(model_pod_);
  pod->name = std::move(name);
  model::PodSpec& spec = pod->spec.edit();
  auto affinity = std::make_shared<model::Affinity>(spec.affinity ? *spec.affinity : model::Affinity{});
  const model::NodeSelectorTerm only_here{
      .match_fields = {{"metadata.name", model::Operator::In, {node.name}}}};
  affinity->node.required = model::NodeSelector{{only_here}};
  spec.affinity = std::move(affinity);
  return pod;
}

model::Symbol daemon_pod_name(const model::Workload& daemon_set, std::uint64_t serial) {
  return model::generate_name(daemon_set.name.str() + '-', serial,
                              static_cast<std::uint64_t>(model::Kind::DaemonSet));
}

model::Symbol node_of_daemon_pod(const model::Pod& pod) {
  if (!pod.node_name.empty() || !pod.spec->affinity || !pod.spec->affinity->node.required)
    return pod.node_name;
  for (const model::NodeSelectorTerm& term : pod.spec->affinity->node.required->terms) {
    for (const model::Requirement& field : term.match_fields) {
      if (field.key == "metadata.name" && field.op == model::Operator::In && field.values.size() == 1) {
        return field.values.front();
      }
    }
  }
  return {};
}

}  // namespace stowage::controllers
