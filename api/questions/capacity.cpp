#include "api/questions/capacity.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "api/questions/asking.h"
#include "api/questions/outage.h"
#include "api/questions/set_of_pods.h"
#include "api/questions/usage.h"
#include "api/session/access.h"
#include "controllers/admission/admission.h"
#include "kube/input/error.h"
#include "kube/input/limits.h"

namespace stowage {
namespace api {
namespace {

// One capacity question, whose changes end with it.
class Filling {
 public:
  Filling(const Session& session, const CapacityQuestion& question)
      : question_(question), call_(session, Intent::question), undo_(call_.replica()) {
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

  engine::Cluster& cluster() const { return call_.cluster(); }

  // Takes the applied pods out of the cluster, to come back as the first set.
  std::vector<model::PodRef> take_applied_pods() {
    std::vector<model::PodRef> pods;
    for (const engine::PodId id : Access::waiting(question_.options.batch, call_.replica())) {
      const model::PodRef pod = cluster().pod(id).pod;
      if (!pod->applied) continue;
      cluster().remove_pod(id);
      if (!is_for_missing_node(*pod, cluster())) pods.push_back(pod);
    }
    return pods;
  }

  void fill(const SetOfPods& set) {
    if (question_.options.with_pending) {
      place_for_question(call_.replica(), cluster().waiting_pods(), question_.options);
    }
    while (answer.sets != question_.limit) {
      report_progress(question_.options.control, answer.sets, question_.limit.value_or(0));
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
    return std::move(answer);
  }

  Capacity answer;

 private:
  bool place_next(const SetOfPods& set) {
    Undo undo(call_.replica());
    const std::vector<engine::Decision> decisions =
        place_for_question(call_.replica(), set.add_copy(cluster(), answer.sets), question_.options);
    for (std::size_t i = 0; i < decisions.size(); ++i) {
      if (decisions[i].has_node() && !decisions[i].details) continue;
      const Placement row = row_of(decisions[i]);
      // `unknown` outranks the other failures, as it does in exit codes.
      if (answer.ended_by != Status::placed && row.status != Status::unknown) continue;
      if (!decisions[i].has_node()) {
        end_by(row.status, *set.pods()[i], std::string(row.message));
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
  Call call_;
  Undo undo_;
  absl::flat_hash_map<model::Symbol, std::size_t> positions_;  // In answer.nodes.
};

std::optional<std::int64_t> sets_allowed(const std::optional<controllers::QuotaLedger>& quotas,
                                         const SetOfPods& set) {
  if (!quotas) return std::nullopt;
  std::vector<const model::Pod*> pods;
  pods.reserve(set.pods().size());
  for (const model::PodRef& pod : set.pods()) pods.push_back(pod.get());
  return quotas->copies_allowed(pods);
}

}  // namespace

Capacity capacity_of_pod(const Session& cluster, const CapacityQuestion& question, model::Pod pod) {
  Filling filling(cluster, question);
  filling.answer.pods_per_set = 1;
  pod.applied = true;
  pod.node_name = {};
  if (controllers::Rejection rejection =
          controllers::PodAdmission(filling.cluster().objects()).admit(pod, controllers::Arrival::applied)) {
    filling.end_by(Status::rejected, pod, std::move(*rejection));
    return filling.finish();
  }
  pod.name = model::Symbol(pod.name.str() + "#");
  pod.uid = {};
  filling.fill(SetOfPods({std::make_shared<model::Pod>(std::move(pod))}, {}, filling.cluster().objects()));
  return filling.finish();
}

}  // namespace api

Capacity capacity(const Session& cluster, const CapacityQuestion& question) {
  api::Filling filling(cluster, question);
  const auto& batch = api::Access::data(question.options.batch);
  std::vector<model::PodRef> pods = filling.take_applied_pods();
  for (const api::RejectedPod& row : batch.rejected) {
    if (!row.pod->applied) continue;
    pods.push_back(row.pod);
    if (!row.over_quota && filling.answer.pod.empty())
      filling.end_by(Status::rejected, *row.pod, row.message);
  }
  if (pods.empty())
    throw Error(Error::Code::invalid_input, "nothing that is applied makes a pod that waits for a node");
  filling.answer.pods_per_set = pods.size();
  if (filling.answer.ended_by == Status::rejected) return filling.finish();

  const api::SetOfPods set(std::move(pods), batch.applied_claims, filling.cluster().objects());
  filling.fill(set);
  const std::optional<std::int64_t> allowed = api::sets_allowed(batch.quotas, set);
  if (allowed && *allowed < filling.answer.sets) filling.answer.quota_allows = allowed;
  return filling.finish();
}

}  // namespace stowage
