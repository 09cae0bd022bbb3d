#include "questions/capacity.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "controllers/admission/admission.h"
#include "controllers/cluster/pod_roles.h"
#include "controllers/cluster/saved_state.h"
#include "controllers/workloads/daemon_set.h"
#include "kube/input/error.h"
#include "kube/input/limits.h"
#include "questions/asking.h"
#include "questions/node_selection.h"
#include "questions/set_of_pods.h"
#include "questions/usage.h"

namespace stowage::questions {
namespace {

// Whether this is a DaemonSet's pod for a node that is gone, which its controller would not make.
bool is_for_missing_node(const model::Pod& pod, const engine::Cluster& cluster) {
  const model::Symbol node =
      controllers::is_daemon_pod(pod) ? controllers::node_of_daemon_pod(pod) : model::Symbol();
  return !node.empty() && cluster.find_node(node) == nullptr;
}

// One capacity question.
class CapacityRun {
 public:
  CapacityRun(ClusterReplica& replica, const CapacityQuestion& question)
      : question_(question), replica_(replica) {
    if (question.limit && *question.limit < 0)
      throw Error(Error::Code::invalid_input, "the limit is negative");
    for (const model::Symbol& name : select_nodes(cluster(), {.names = question.excluded_nodes})) {
      cluster().remove_node(name);
    }
    const auto has_label = [&](const engine::NodeRecord* node) { return group_of(*node) != nullptr; };
    if (!question.group_by.empty() && std::ranges::none_of(live_nodes(cluster()), has_label)) {
      throw Error(Error::Code::not_found, "no node has the label " + kube::quote(question.group_by));
    }
  }

  engine::Cluster& cluster() const { return replica_.cluster(); }

  // Takes the applied pods out of the cluster, to come back as the first set.
  std::vector<model::PodRef> take_applied_pods(std::span<const engine::PodId> waiting) {
    std::vector<model::PodRef> pods;
    for (const engine::PodId id : waiting) {
      const model::PodRef pod = cluster().pod(id).pod;
      if (!pod->applied) continue;
      cluster().remove_pod(id);
      if (!is_for_missing_node(*pod, cluster())) pods.push_back(pod);
    }
    return pods;
  }

  void bind_claims_at_once() { binder_.emplace(cluster()); }

  void fill(const SetOfPods& set) {
    if (question_.options.with_pending) {
      place_for_question(replica_, cluster().waiting_pods(), question_.options);
    }
    while (answer.sets != question_.limit) {
      Supervisor(question_.options.control, question_.limit.value_or(0)).proceed_or_throw(answer.sets);
      if (cluster().pod_count() + set.pods().size() > kube::Limits().pods) {
        throw Error(
            Error::Code::invalid_input,
            fmt::format("after {} sets, the next would pass the limit of 10,000,000 pods", answer.sets));
      }
      if (!place_next(set)) return;
      ++answer.sets;
    }
    answer.message = fmt::format("the limit of {} is reached", answer.sets);
  }

  void end_by(Status status, const model::Pod& pod, std::string message) {
    answer.ended_by = status;
    answer.pod = pod.full_name();
    answer.message = std::move(message);
  }

  Capacity finish() {
    if (!question_.group_by.empty()) group();
    if (question_.options.usage) answer.usage = usage_of(cluster());
    if (question_.options.save_state) answer.state = controllers::saved_state(replica_);
    answer.warnings = warnings_.texts();
    return std::move(answer);
  }

  Capacity answer;

 private:
  bool place_next(const SetOfPods& set) {
    Undo undo(replica_);
    const std::vector<engine::PodId> copy = set.add_copy(cluster(), answer.sets);
    if (binder_) bind_new_claims(cluster(), copy, *binder_, warnings_);
    const std::vector<engine::Decision> decisions = place_for_question(replica_, copy, question_.options);
    for (std::size_t i = 0; i < decisions.size(); ++i) {
      if (decisions[i].has_node() && !decisions[i].details) continue;
      const Status status = status_of(decisions[i].status);
      // `unknown` outranks the other failures, as it does in exit codes.
      if (answer.ended_by != Status::placed && status != Status::unknown) continue;
      if (!decisions[i].has_node()) {
        end_by(status, *set.pods()[i], message_of(decisions[i]));
      } else if (std::ranges::any_of(decisions[i].details->victims, &model::Pod::applied)) {
        end_by(Status::unschedulable, *set.pods()[i], "it fits only by evicting a pod of an earlier set");
      }
    }
    if (answer.ended_by != Status::placed) return false;
    undo.keep();
    for (const engine::Decision& decision : decisions) {
      const auto [position, is_new] = positions_.try_emplace(decision.node, answer.nodes.size());
      if (is_new) answer.nodes.push_back({decision.node.str()});
      ++answer.nodes[position->second].pods;
    }
    return true;
  }

  const model::Symbol* group_of(const engine::NodeRecord& node) const {
    return model::find(node.node->labels, model::Symbol(question_.group_by));
  }

  void group() {
    std::map<std::string, std::int64_t> pods;
    for (const engine::NodeRecord* node : live_nodes(cluster())) {
      const model::Symbol* value = group_of(*node);
      const auto position = positions_.find(node->name);
      const bool got_pods = position != positions_.end();
      if (value == nullptr && !got_pods) continue;
      pods[value != nullptr ? value->str() : ""] += got_pods ? answer.nodes[position->second].pods : 0;
    }
    for (const auto& [value, count] : pods) answer.groups.push_back({value, count});
  }

  const CapacityQuestion& question_;
  ClusterReplica& replica_;
  std::optional<controllers::ClaimBinder> binder_;
  kube::Warnings warnings_;
  absl::flat_hash_map<model::Symbol, std::size_t> positions_;  // In answer.nodes.
};

std::optional<std::int64_t> sets_allowed(const std::optional<controllers::QuotaLedger>& quotas,
                                         const SetOfPods& set) {
  if (!quotas) return std::nullopt;
  std::vector<const model::Object*> charged;
  for (const model::PodRef& pod : set.pods()) charged.push_back(pod.get());
  for (const model::ResourceClaim& claim : set.device_claims()) charged.push_back(&claim);
  return quotas->copies_allowed(charged);
}

const WorkloadResult* first_unknown_workload(const Loaded& loaded) {
  if (loaded.plan == nullptr) return nullptr;
  const auto row = std::ranges::find(loaded.plan->rows, WorkloadStatus::unknown, &WorkloadResult::status);
  return row != loaded.plan->rows.end() ? &*row : nullptr;
}

}  // namespace

Capacity capacity_of_pod(ClusterReplica& replica, const CapacityQuestion& question, model::Pod pod) {
  CapacityRun run(replica, question);
  run.answer.pods_per_set = 1;
  pod.applied = true;
  pod.node_name = {};
  if (controllers::Rejection rejection =
          controllers::PodAdmission(run.cluster().objects(), replica.setup().admission)
              .admit(pod, controllers::Arrival::applied)) {
    run.end_by(Status::rejected, pod, std::move(*rejection));
    return run.finish();
  }
  pod.name = model::Symbol(pod.name.str() + "#");
  pod.uid = {};
  run.fill(SetOfPods({std::make_shared<model::Pod>(std::move(pod))}, {}, run.cluster().objects()));
  return run.finish();
}

Capacity capacity(ClusterReplica& replica, const CapacityQuestion& question, const Loaded& loaded) {
  CapacityRun run(replica, question);
  std::vector<model::PodRef> pods = run.take_applied_pods(loaded.waiting);
  if (const WorkloadResult* unknown = first_unknown_workload(loaded)) {
    // A copy of the set would lack that workload's pods.
    run.answer.pods_per_set = pods.size();
    run.answer.ended_by = Status::unknown;
    run.answer.pod = unknown->str();
    run.answer.message = unknown->message;
    return run.finish();
  }
  for (const RejectedPod& row : loaded.rejected) {
    if (!row.pod->applied) continue;
    pods.push_back(row.pod);
    if (!row.over_quota && run.answer.pod.empty()) run.end_by(Status::rejected, *row.pod, row.message);
  }
  if (pods.empty())
    throw Error(Error::Code::invalid_input, "nothing that is applied makes a pod that waits for a node");
  run.answer.pods_per_set = pods.size();
  if (run.answer.ended_by == Status::rejected) return run.finish();

  const SetOfPods set(std::move(pods), loaded.applied_claims, run.cluster().objects());
  if (loaded.plan != nullptr) run.bind_claims_at_once();
  run.fill(set);
  const std::optional<std::int64_t> allowed = sets_allowed(loaded.quotas, set);
  if (allowed && *allowed < run.answer.sets) run.answer.quota_allows = allowed;
  return run.finish();
}

}  // namespace stowage::questions
