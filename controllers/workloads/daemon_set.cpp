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
    : model_pod_(pod_from_template(daemon_set)), affinity_(*model_pod_.spec) {
  add_daemon_tolerations(model_pod_.spec.edit());
  const model::Symbol* generation = find(daemon_set.annotations, "deprecated.daemonset.template.generation");
  set(model_pod_.labels, "controller-revision-hash",
      model::Symbol(model::template_hash(daemon_set.template_digest)));
  set(model_pod_.labels, "pod-template-generation", generation != nullptr ? *generation : "1");
}

bool DaemonPods::runs_on(const model::Node& node) const {
  return (model_pod_.node_name.empty() || model_pod_.node_name == node.name) && affinity_.matches(node) &&
         model::tolerates_hard_taints(model_pod_.spec->tolerations, node.taints);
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

}  // namespace stowage::controllers
