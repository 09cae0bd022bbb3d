#include "questions/asking.h"

#include "engine/cluster/gang_index.h"

namespace stowage::questions {

Status status_of(engine::Status status) {
  switch (status) {
    case engine::Status::placed:
      return Status::placed;
    case engine::Status::held:
      return Status::held;
    case engine::Status::unschedulable:
      return Status::unschedulable;
    case engine::Status::gated:
      return Status::gated;
    case engine::Status::skipped:
      return Status::skipped;
    case engine::Status::unknown:
      return Status::unknown;
    case engine::Status::untried:
      break;
  }
  return Status::untried;
}

std::string message_of(const engine::Decision& decision) {
  return decision.details ? decision.details->message : std::string();
}

std::vector<engine::Decision> place_for_question(ClusterReplica& replica, std::span<const engine::PodId> pods,
                                                 const QuestionOptions& options, bool reports) {
  Supervisor supervisor = reports ? Supervisor(options.control, pods.size()) : Supervisor(options.control);
  std::vector<engine::Decision> decisions = supervisor.place(
      replica, pods,
      {.preemption = options.preempt ? engine::Preemption::evict : engine::Preemption::report});
  supervisor.throw_if_stopped();
  return decisions;
}

std::vector<engine::PodId> with_its_gang(const engine::Cluster& cluster, const engine::PodRecord& waiting) {
  const std::optional<engine::GangName> gang = engine::gang_of(*waiting.pod);
  if (!gang) return {waiting.id};
  std::vector<engine::PodId> pods;
  for (const engine::PodRecord* member : cluster.gangs().members(*gang)) {
    if (member->is_waiting()) pods.push_back(member->id);
  }
  return pods;
}

}  // namespace stowage::questions
