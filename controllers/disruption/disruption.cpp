#include "controllers/disruption/disruption.h"

#include <algorithm>
#include <map>

#include "controllers/cluster/displacing.h"
#include "controllers/cluster/pod_roles.h"
#include "controllers/disruption/eviction_api.h"
#include "controllers/disruption/node_states.h"
#include "controllers/disruption/replacement_rows.h"
#include "controllers/disruption/successors.h"
#include "controllers/workloads/daemon_set.h"

namespace stowage::controllers {
namespace {

bool is_among(const model::Symbol& node, const std::vector<model::Symbol>& sorted) {
  return std::binary_search(sorted.begin(), sorted.end(), node);
}

// What is left of a pod that was deleted on an unreachable node. It still counts for affinity.
std::shared_ptr<model::Pod> terminating_copy_of(const model::Pod& pod, const model::Symbol& node) {
  auto copy = std::make_shared<model::Pod>(pod);
  copy->node_name = node;
  copy->terminating = true;
  return copy;
}

// The same for a pod whose replacement takes its name and UID.
model::PodRef renamed_terminating_copy_of(const model::Pod& pod, const model::Symbol& node) {
  const std::shared_ptr<model::Pod> copy = terminating_copy_of(pod, node);
  copy->name = model::Symbol(pod.name.str() + "-terminating");
  copy->uid = {};
  copy->controller = nullptr;
  return copy;
}

class Disruption {
 public:
  Disruption(ClusterReplica& replica, const DisruptionStart& start, const DisruptedNodes& nodes,
             const PlaceFunction& place)
      : replica_(replica),
        start_(start),
        nodes_(nodes),
        evictions_(start.budgets),
        successors_(replica.cluster().objects()),
        manager_(replica, start.plan, observed(place), start.quotas),
        replacements_(manager_.api(), start.missing, outcome_.displaced) {
    manager_.api().before_delete.emplace_back([this](const engine::PodRecord& record) {
      if (record.node != nullptr) evictions_.note_disrupted(record.pod);
    });
  }

  DisruptionOutcome run() && {
    enqueue_waiting_pods();
    for (const model::Symbol& node : nodes_.deleted) delete_node(node);
    for (const model::Symbol& node : nodes_.failed) fail_node(node);
    for (const model::Symbol& node : nodes_.drained) start_drain(node);
    outcome_.displaced.reserve(deletions_.size() + requests_.size());
    take_turn();
    // Pods without a node are tried again only when nothing else moves, as a long drain has many turns.
    do {
      do {
        manager_.reconcile(false);
      } while (take_turn());
    } while (retry_waiting_pods() && take_turn());
    return finish();
  }

 private:
  struct Deletion {
    const engine::PodRecord* record;
    PodEnd end;
    std::uint64_t arrival;
    std::size_t number;
  };

  engine::Cluster& cluster() const { return replica_.cluster(); }

  // Budgets follow every placement, those of what is applied too.
  PlaceFunction observed(const PlaceFunction& place) {
    return [this, &place](std::span<const engine::PodId> pods, bool is_last_attempt) {
      std::vector<engine::Decision> decisions = place(pods, is_last_attempt && !is_retrying_);
      for (const engine::Decision& decision : decisions) {
        if (!decision.has_node()) continue;
        if (!is_among(decision.node, nodes_.failed)) evictions_.note_placed(*decision.pod);
        if (!decision.details) continue;
        for (const model::PodRef& victim : decision.details->victims) evictions_.note_disrupted(victim);
      }
      return decisions;
    };
  }

  void enqueue_waiting_pods() {
    std::vector<engine::PodId> pods;
    for (const engine::PodId id : start_.waiting) {
      const engine::PodRecord& record = cluster().pod(id);
      if (!nodes_.deleted.empty() && is_daemon_pod(*record.pod) &&
          is_among(node_of_daemon_pod(*record.pod), nodes_.deleted)) {
        manager_.api().delete_pod(record);
      } else {
        pods.push_back(id);
      }
    }
    manager_.enqueue(pods);
  }

  // `kubectl drain` lists the pods once, so one that comes back is not evicted again.
  void start_drain(const model::Symbol& name) {
    cordon(cluster(), name);
    for (const engine::PodRecord* record : movable_pods(*cluster().find_node(name)))
      requests_.push_back(evictions_.request_for(*record));
  }

  // The pod garbage collector then deletes its pods.
  void delete_node(const model::Symbol& name) {
    const std::vector<const engine::PodRecord*> pods = in_arrival_order(*cluster().find_node(name));
    cluster().remove_node(name);
    for (const engine::PodRecord* record : pods) {
      evictions_.note_disrupted(record->pod);
      if (!belongs_to_node(*record->pod)) {
        schedule_deletion(*record, PodEnd::collected);
      } else if (manager_.api().quotas().covers(record->pod->ns)) {  // Else it counts nowhere as it is.
        manager_.api().delete_pod(*record);
      }
    }
  }

  // The taint manager then deletes its pods, whatever their budgets say.
  void fail_node(const model::Symbol& name) {
    make_unreachable(cluster(), name);
    const engine::NodeRecord& node = *cluster().find_node(name);
    for (const engine::PodRecord* record : node.pods) evictions_.note_disrupted(record->pod);
    for (const engine::PodRecord* record : movable_pods(node)) {
      if (record->pod->terminating || !stays_on_unreachable_node(*record->pod)) {
        schedule_deletion(*record, PodEnd::never);
      } else {
        outcome_.lost.push_back(record->pod);
      }
    }
  }

  // Evicts what the budgets allow, and makes the replacements that are due. False if there is neither.
  bool take_turn() {
    std::erase_if(requests_, [this](const EvictionApi::Request& request) { return try_eviction(request); });
    const bool deletes = !deletions_.empty();
    carry_out(std::exchange(deletions_, {}));
    if (deletes || start_.plan != nullptr) replacements_.retry_refused();
    const std::vector<engine::PodId> made = replacements_.make_due();
    if (!made.empty()) manager_.enqueue(made);
    return deletes || !made.empty();
  }

  // False if no eviction and no replacement waits for what that might bring.
  bool retry_waiting_pods() {
    if (requests_.empty() && replacements_.are_all_made()) return false;
    is_retrying_ = true;  // More turns may follow, so this is no last attempt and needs no messages.
    manager_.reconcile(true);
    is_retrying_ = false;
    manager_.enqueue({});  // So that finish() makes one.
    return true;
  }

  // Whether the request is over.
  bool try_eviction(const EvictionApi::Request& request) {
    if (request.record->pod != request.pod) return true;  // A rollout or a preemption took it.
    if (!evictions_.grants(request)) return false;
    evictions_.note_disrupted(request);
    const engine::NodeRecord& node = *request.record->node;
    const bool ends = !is_unreachable(*node.node);
    schedule_deletion(*request.record, ends ? PodEnd::stopped : PodEnd::never);
    if (!ends)
      outcome_.stranded.push_back({request.pod, node.name, "the node is unreachable, so the pod never ends"});
    return true;
  }

  void schedule_deletion(const engine::PodRecord& record, PodEnd end) {
    deletions_.push_back({&record, end, record.arrival, deletion_count_++});
  }

  // The deletions of a turn happen at once. They are carried out in input order, in which the pods and all
  // that belongs to their apps lie in memory, and reported node by node.
  void carry_out(std::vector<Deletion> deletions) {
    std::ranges::sort(deletions, {}, &Deletion::arrival);
    if (successors_.counts_failures()) {
      for (const Deletion& deletion : deletions)
        successors_.note_deleted(*deletion.record->pod, deletion.end);
    }
    std::map<std::size_t, model::PodRef> lost;  // By the deletion's number.
    std::vector<const engine::PodRecord*> records;
    for (std::span<const Deletion> rest = deletions; !rest.empty(); rest = rest.subspan(records.size())) {
      const std::span next = rest.first(std::min(rest.size(), engine::Cluster::kPodsFetchedTogether));
      records.clear();
      for (const Deletion& deletion : next) records.push_back(deletion.record);
      cluster().prefetch_to_move(records);
      for (const engine::PodRecord* record : records) {
        if (record->pod->controller) parallel::prefetch(*record->pod->controller);
      }
      for (const Deletion& deletion : next) {
        const Successor successor = successors_.successor_of(*deletion.record->pod, deletion.end);
        if (successor == Successor::none) lost[deletion.number] = deletion.record->pod;
        if (successor == Successor::made) {
          replace(deletion);
        } else {
          remove(deletion);
        }
      }
    }
    for (auto& [number, pod] : lost) outcome_.lost.push_back(std::move(pod));
  }

  void remove(const Deletion& deletion) {
    const engine::PodRecord& record = *deletion.record;
    if (deletion.end != PodEnd::never) return manager_.api().delete_pod(record);
    replica_.update(record, terminating_copy_of(*record.pod, record.node->name));
  }

  void replace(const Deletion& deletion) {
    const DisplacedPod& pod =
        outcome_.displaced.emplace_back(DisplacedPod{.old = deletion.record->pod,
                                                     .node = deletion.record->node->name,
                                                     .arrival = deletion.arrival,
                                                     .deletion = deletion.number});
    const bool is_managed = manager_.manages(*pod.old);
    manager_.api().delete_pod(*deletion.record);
    if (deletion.end == PodEnd::never) cluster().put_pod(renamed_terminating_copy_of(*pod.old, pod.node));
    if (!is_managed) replacements_.add(outcome_.displaced.size() - 1);
  }

  DisruptionOutcome finish() {
    outcome_.others = manager_.finish();
    move_rows_by_name(outcome_);
    std::ranges::sort(outcome_.displaced, {}, &DisplacedPod::deletion);
    move_rows_by_workload(outcome_, cluster().objects());
    excuse_lost_pods(outcome_, cluster().objects());
    for (const EvictionApi::Request& request : requests_) {
      if (request.record->pod != request.pod) continue;
      outcome_.stranded.push_back({request.pod, request.record->node->name, evictions_.give_up(request)});
    }
    for (const DisplacedPod& pod : outcome_.displaced) {
      if (pod.decision && pod.decision->has_node()) note_if_stranded(*pod.decision);
    }
    for (const engine::Decision& decision : outcome_.others.decisions) {
      if (decision.has_node() && !belongs_to_node(*decision.pod)) note_if_stranded(decision);
    }
    outcome_.blockers = evictions_.blockers();
    return std::move(outcome_);
  }

  void note_if_stranded(const engine::Decision& decision) {
    if (is_among(decision.node, nodes_.drained)) {
      outcome_.stranded.push_back(
          {decision.pod, decision.node, "it tolerates the cordon, or its template names the node", true});
    } else if (is_among(decision.node, nodes_.failed)) {
      outcome_.stranded.push_back({decision.pod, decision.node,
                                   "it tolerates the taints of the failed node, where it never starts",
                                   true});
    }
  }

  ClusterReplica& replica_;
  const DisruptionStart& start_;
  const DisruptedNodes& nodes_;
  DisruptionOutcome outcome_;
  EvictionApi evictions_;
  Successors successors_;
  ControllerManager manager_;
  Replacements replacements_;
  std::vector<EvictionApi::Request> requests_;
  std::vector<Deletion> deletions_;
  std::size_t deletion_count_ = 0;
  bool is_retrying_ = false;
};

bool applies_anything(const engine::Cluster& cluster, std::span<const engine::PodId> waiting,
                      const ApplyPlan* plan) {
  return plan != nullptr ||
         std::ranges::any_of(waiting, [&](engine::PodId id) { return cluster.pod(id).pod->applied; });
}

}  // namespace

void DisruptedNodes::remove_overlaps() {
  std::erase_if(failed, [&](const model::Symbol& node) { return is_among(node, deleted); });
  std::erase_if(drained,
                [&](const model::Symbol& node) { return is_among(node, deleted) || is_among(node, failed); });
}

DisruptionStart::DisruptionStart(const engine::Cluster& cluster, std::span<const model::Symbol> drained,
                                 std::vector<engine::PodId> waiting_pods, const ApplyPlan* apply_plan)
    : waiting(std::move(waiting_pods)),
      plan(apply_plan),
      quotas(quotas_in_use(cluster)),
      budgets(cluster, drained, applies_anything(cluster, waiting, plan)),
      missing(cluster.objects()) {
  quotas.share();
}

DisruptionOutcome disrupt(ClusterReplica& replica, const DisruptionStart& start, const DisruptedNodes& nodes,
                          const PlaceFunction& place) {
  return Disruption(replica, start, nodes, place).run();
}

}  // namespace stowage::controllers
