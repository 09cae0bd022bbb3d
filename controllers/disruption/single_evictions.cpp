#include "controllers/disruption/single_evictions.h"

#include "controllers/disruption/node_states.h"

namespace stowage::controllers {
namespace {

std::string why_no_successor(const model::Pod& pod) {
  if (!pod.controller) return "it has no controller";
  return pod.controller->kind == "Job" ? "its Job would fail, or makes no more pods"
                                       : "nothing would make it again";
}

std::string why_none_waits(const DisplacedPod& displaced) {
  if (displaced.rejection) return "its replacement would be refused: " + displaced.rejection->message;
  if (displaced.decision && displaced.decision->has_node()) return "its template names a node";
  if (displaced.decision) return "its replacement is unknown: " + displaced.decision->details->message;
  return "it would not be made again until " + displaced.waits_for->name.str() + " is ready";
}

}  // namespace

SingleEvictions::SingleEvictions(ClusterReplica& replica, const DisruptionStart& start)
    : replica_(replica),
      start_(start),
      evictions_(start.budgets),
      successors_(replica.cluster().objects()),
      api_(replica, start.quotas) {}

SingleEvictions::Result SingleEvictions::evict(const engine::PodRecord& record) {
  const model::PodRef pod = record.pod;
  if (is_unreachable(*record.node->node))
    return {.obstacle = "its node is unreachable, so it would never end"};
  if (const EvictionApi::Request request = evictions_.request_for(record); !evictions_.grants(request))
    return {.obstacle = evictions_.give_up(request)};
  successors_.note_deleted(*pod, PodEnd::stopped);
  if (successors_.successor_of(*pod, PodEnd::stopped) != Successor::made)
    return {.obstacle = why_no_successor(*pod)};

  Undo undo(replica_);
  std::vector<DisplacedPod> displaced = {{.old = pod, .node = record.node->name}};
  api_.delete_pod(record);
  Replacements replacements(api_, start_.missing, displaced);
  replacements.add(0);
  const std::vector<engine::PodId> made = replacements.make_due();
  if (made.empty()) return {.obstacle = why_none_waits(displaced.front())};
  undo.keep();
  evictions_.note_disrupted(pod);
  return {&replica_.cluster().pod(made.front())};
}

}  // namespace stowage::controllers
