#include "questions/what_if.h"

#include <algorithm>

#include "controllers/cluster/saved_state.h"
#include "controllers/disruption/disrupted_workloads.h"
#include "model/gang.h"
#include "questions/new_nodes.h"
#include "questions/shortfall.h"
#include "questions/usage.h"

namespace stowage::questions {
namespace {

// It leaves the nodes that it settles on in the replica.
FoundCounts add_fewest_nodes(ClusterReplica& replica, const Change& change) {
  NewNodes new_nodes(replica, change);
  FoundCounts found = find_node_counts(change.patterns().size(), [&](const NodeCounts& counts) {
    const AddedNodes added = new_nodes.reset_to(counts);
    const controllers::DisruptionOutcome outcome = change.play_quietly(replica, change.nodes());
    return Shortfall(replica, change, outcome).probe(added, change.nodes());
  });
  new_nodes.reset_to(found.counts);
  new_nodes.keep();
  return found;
}

// The waiting pods that the question leaves alone.
std::vector<model::PodRef> pending_pods(const engine::Cluster& cluster, const QuestionOptions& options,
                                        const Loaded& loaded) {
  std::vector<model::PodRef> pods;
  if (options.with_pending) return pods;
  for (const engine::PodId id : loaded.waiting) {
    if (const model::PodRef& pod = cluster.pod(id).pod; !pod->applied) pods.push_back(pod);
  }
  return pods;
}

void add_pod_rows(const controllers::DisruptionOutcome& outcome, const Change& change, WhatIfAnswer& answer) {
  std::vector<std::string>& origins = answer.summary.displaced_from;
  for (const controllers::DisplacedPod& pod : outcome.displaced) {
    if (!pod.decision) continue;
    answer.decisions.push_back(*pod.decision);
    origins.push_back(pod.node.str());
  }
  for (const controllers::DisplacedPod& pod : outcome.displaced) {
    if (!pod.rejection) continue;
    answer.rejected.push_back(*pod.rejection);
    origins.push_back(pod.node.str());
  }
  answer.displaced_decisions = answer.decisions.size();
  answer.displaced_rejected = answer.rejected.size();
  std::ranges::copy(outcome.others.decisions, std::back_inserter(answer.decisions));
  std::ranges::copy(change.rejected(), std::back_inserter(answer.rejected));
  std::ranges::copy(outcome.others.rejected, std::back_inserter(answer.rejected));
}

// A single pod's last attempt names the victims that it would take. That of a gang's member need not.
bool might_fit_by_preemption(const engine::Decision& decision, const engine::Cluster& cluster) {
  if (decision.status != engine::Status::unschedulable) return false;
  if (decision.details && !decision.details->victims.empty()) return true;
  return model::gang_of(*decision.pod) && could_preempt(*decision.pod, cluster);
}

}  // namespace

WhatIfAnswer what_if(ClusterReplica& replica, const WhatIfQuestion& question, const Loaded& loaded,
                     NodeFiles files) {
  engine::Cluster& cluster = replica.cluster();
  const Change change(replica, question, loaded, files);
  const std::vector<model::PodRef> pending = pending_pods(cluster, question.options, loaded);
  WhatIfAnswer answer;
  WhatIf& summary = answer.summary;
  const NodeCounts counts =
      choose_counts(question, change, summary, [&] { return add_fewest_nodes(replica, change); });
  if (question.count) change.add_nodes(replica, counts);

  controllers::DisruptionOutcome outcome = change.play_in_full(replica);
  add_pod_rows(outcome, change, answer);
  answer.workloads = workload_rows(outcome, cluster.objects(), pending);
  answer.warnings = std::move(outcome.others.warnings);

  summary.nodes_drained = change.nodes().drained.size();
  summary.nodes_deleted = change.nodes().deleted.size();
  summary.nodes_failed = change.nodes().failed.size();
  summary.displaced = outcome.displaced.size();
  summary.blocked_by = std::move(outcome.blockers);
  for (const model::PodRef& pod : outcome.lost) summary.lost.push_back(pod->full_name());
  for (const controllers::StrandedPod& one : outcome.stranded) {
    summary.stranded.push_back({one.pod->full_name(), one.node.str(), one.reason});
  }
  summary.preemption_might_help |=
      !question.options.preempt &&
      std::ranges::any_of(answer.decisions, [&](const engine::Decision& decision) {
        return might_fit_by_preemption(decision, cluster);
      });
  if (question.options.usage) summary.usage = usage_of(cluster);
  if (question.options.save_state) summary.state = controllers::saved_state(replica);
  return answer;
}

}  // namespace stowage::questions
