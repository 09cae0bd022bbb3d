#include "controllers/workloads/expansion.h"

#include <algorithm>

#include "controllers/workloads/daemon_set.h"
#include "controllers/workloads/pod_template.h"
#include "controllers/workloads/replica_pods.h"
#include "controllers/workloads/stateful_pods.h"

namespace stowage::controllers {
namespace {

using model::Kind;
using model::Symbol;
using model::Workload;

void add_replicas(const Workload& workload, Expansion& result) {
  const ReplicaPods replicas(workload);
  for (std::int64_t serial = 0, count = replica_count(workload); serial < count; ++serial) {
    result.pods.push_back(replicas.make(serial));
  }
}

void add_child_and_replicas(const std::shared_ptr<Workload>& child, Expansion& result) {
  result.objects.push_back(child);
  add_replicas(*child, result);
}

void expand_stateful_set(const Workload& stateful_set, Expansion& result) {
  const StatefulPods members(stateful_set, stateful_set.pod_template, revision_label(stateful_set));
  for (std::int64_t i = 0, count = replica_count(stateful_set); i < count; ++i) {
    const std::int64_t ordinal = stateful_set.first_ordinal + i;
    for (auto& claim : members.claims(ordinal)) result.objects.push_back(std::move(claim));
    result.pods.push_back(members.make(ordinal));
  }
}

void expand_daemon_set(const Workload& daemon_set, std::span<const model::Node* const> nodes,
                       Expansion& result) {
  const DaemonPods daemons(daemon_set);
  for (const model::Node* node : nodes) {
    if (daemons.runs_on(*node))
      result.pods.push_back(daemons.make(*node, daemon_pod_name(daemon_set, result.pods.size())));
  }
}

}  // namespace

std::uint64_t count_pods(const Workload& workload, std::span<const model::Node* const> nodes) {
  if (workload.kind != Kind::DaemonSet) return replica_count(workload);
  const DaemonPods daemons(workload);
  return std::count_if(nodes.begin(), nodes.end(),
                       [&](const model::Node* node) { return daemons.runs_on(*node); });
}

Expansion expand(const Workload& workload, std::span<const model::Node* const> nodes) {
  Expansion result;
  switch (workload.kind) {
    case Kind::Deployment:
      add_child_and_replicas(new_replica_set(workload, revision_label(workload)), result);
      break;
    case Kind::StatefulSet:
      expand_stateful_set(workload, result);
      break;
    case Kind::DaemonSet:
      expand_daemon_set(workload, nodes, result);
      break;
    case Kind::CronJob:
      if (!workload.suspended) add_child_and_replicas(next_job(workload), result);
      break;
    default:
      add_replicas(workload, result);
  }
  return result;
}

std::shared_ptr<model::Pod> daemon_pod(const Workload& daemon_set, const model::Node& node) {
  const DaemonPods daemons(daemon_set);
  if (!daemons.runs_on(node)) return nullptr;
  return daemons.make(node, Symbol(daemon_set.name.str() + '-' + node.name.str()));
}

std::vector<std::shared_ptr<model::PersistentVolumeClaim>> ephemeral_claims(const model::Pod& pod) {
  std::vector<std::shared_ptr<model::PersistentVolumeClaim>> claims;
  for (const model::Volume& volume : pod.spec->volumes) {
    if (!volume.claim_template) continue;
    auto claim = std::make_shared<model::PersistentVolumeClaim>(*volume.claim_template);
    claim->ns = pod.ns;
    claim->name = Symbol(pod.name.str() + '-' + volume.name.str());
    claim->controller = controller_reference(pod);
    claims.push_back(std::move(claim));
  }
  return claims;
}

}  // namespace stowage::controllers
