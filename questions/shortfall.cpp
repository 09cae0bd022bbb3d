#include "questions/shortfall.h"

#include <algorithm>
#include <cmath>

#include "controllers/cluster/pod_roles.h"

namespace stowage::questions {

bool could_preempt(const model::Pod& pod, const engine::Cluster& cluster) {
  return pod.spec->preemption_policy != model::PreemptionPolicy::Never &&
         cluster.has_pod_below(pod.priority());
}

Shortfall::Shortfall(ClusterReplica& replica, const Change& change,
                     const controllers::DisruptionOutcome& outcome)
    : cluster_(replica.cluster()), change_(change), outcome_(outcome) {
  const auto add_rejected = [this](const RejectedPod& row) {
    ++unplaced;
    note_first(row.pod->full_name(), row.message);
  };
  for (const controllers::DisplacedPod& displaced : outcome.displaced) {
    if (displaced.decision) add(*displaced.decision);
  }
  for (const engine::Decision& decision : outcome.others.decisions) add(decision);
  explain_first(replica);
  for (const controllers::DisplacedPod& displaced : outcome.displaced) {
    if (displaced.rejection) {
      add_rejected(*displaced.rejection);
    } else if (!displaced.decision && displaced.waits_for) {
      ++unplaced;
      note_first(displaced.old->full_name(),
                 "it is not made until " + displaced.waits_for->name.str() + " is ready");
    }
  }
  std::ranges::for_each(outcome.others.rejected, add_rejected);
  std::ranges::for_each(change.rejected(), add_rejected);
  stuck = outcome.stranded.size();
  if (stuck > 0) note_first(outcome.stranded.front().pod->full_name(), outcome.stranded.front().reason);
  for (const WorkloadResult& workload : outcome.others.workloads) add(workload);
}

void Shortfall::add(const engine::Decision& decision) {
  if (decision.has_node()) return;
  ++unplaced;
  unknown += decision.status == engine::Status::unknown ? 1 : 0;
  if (pod.empty()) note_first(decision.pod->full_name(), message_of(decision));
  if (decision.status != engine::Status::unschedulable) return;
  const model::Pod& waiting = *decision.pod;
  const engine::PodRecord* record = cluster_.find_pod(waiting.ns, waiting.name);
  if (record != nullptr && record->is_waiting()) unschedulable_.push_back(record);
  preemption_might_help |= !change_.options().preempt && could_preempt(waiting, cluster_);
}

void Shortfall::add(const WorkloadResult& workload) {
  if (workload.status != WorkloadStatus::stuck && workload.status != WorkloadStatus::unknown) return;
  ++(workload.status == WorkloadStatus::stuck ? stuck : unknown);
  missing_from_workloads_ += std::max<std::int64_t>(workload.wanted - workload.placed, 1);
  if (pod.empty()) note_first(workload.str(), workload.message);
}

void Shortfall::note_first(std::string name, const std::string& why) {
  if (!pod.empty()) return;
  pod = std::move(name);
  message = why;
}

void Shortfall::explain_first(ClusterReplica& replica) {
  if (unschedulable_.empty() || unschedulable_.front()->pod->full_name() != pod) return;
  const engine::PodRecord& first = *unschedulable_.front();
  const std::vector<engine::PodId> pods = with_its_gang(cluster_, first);
  const Undo undo(replica);
  for (const engine::Decision& decision : replica.place(pods, {.preemption = engine::Preemption::report})) {
    if (decision.pod == first.pod) message = message_of(decision);
  }
}

// A gang, or a pod that asks for a least number of domains, may need that many empty nodes before any helps.
std::int64_t Shortfall::nodes_wanted_at_once() const {
  constexpr std::int32_t kMostDomains = 10'000;
  std::int64_t wanted = 1;
  std::int64_t gang_members = 0;
  for (const engine::PodRecord* record : unschedulable_) {
    if (record->in_gang) wanted = std::max(wanted, ++gang_members);
    for (const model::TopologySpreadConstraint& spread : record->pod->spec->topology_spread_constraints) {
      wanted = std::max<std::int64_t>(wanted, std::min(spread.min_domains, kMostDomains));
    }
  }
  return wanted;
}

// By CPU and memory alone, and without the pods that are too large for any new node.
std::int64_t Shortfall::least_more_nodes() const {
  engine::Requests all_patterns;
  for (const controllers::NodePattern& pattern : change_.patterns()) {
    const engine::Requests room = engine::Requests::from(pattern.node().allocatable);
    all_patterns.cpu_milli += room.cpu_milli;
    all_patterns.memory_bytes += room.memory_bytes;
  }
  double most = 0;
  for (const auto resource : {&engine::Requests::cpu_milli, &engine::Requests::memory_bytes}) {
    double nodes = 0;
    for (const engine::PodRecord* record : unschedulable_) {
      const std::int64_t request = record->requests.*resource;
      if (request > 0 && request <= all_patterns.*resource) {
        nodes += static_cast<double>(request) / static_cast<double>(all_patterns.*resource);
      }
    }
    most = std::max(most, nodes);
  }
  return static_cast<std::int64_t>(std::floor(most));
}

Probe Shortfall::probe(const AddedNodes& added, const controllers::DisruptedNodes& nodes) const {
  const auto survives = [&](const model::Symbol& name) {
    return cluster_.find_node(name) != nullptr &&
           !std::binary_search(nodes.failed.begin(), nodes.failed.end(), name);
  };
  const auto is_spare = [&](const model::Symbol& name) {
    return survives(name) &&
           std::ranges::all_of(cluster_.find_node(name)->pods, [](const engine::PodRecord* record) {
             return controllers::belongs_to_node(*record->pod);
           });
  };
  const std::int64_t wanted = nodes_wanted_at_once();
  const auto has_plenty = [&](const std::vector<model::Symbol>& copies) {
    // If two copies are lost, it is by a label that they share, and so any further one would be.
    const bool all_are_lost = copies.size() > 1 && std::ranges::none_of(copies, survives);
    return all_are_lost || std::ranges::count_if(copies, is_spare) >= wanted;
  };
  return {.shortfall = unplaced + outcome_.stranded.size() + missing_from_workloads_,
          .is_hopeless = std::ranges::all_of(added, has_plenty),
          .least_more = least_more_nodes(),
          .preemption_might_help = preemption_might_help,
          .pod = pod,
          .message = message};
}

}  // namespace stowage::questions
