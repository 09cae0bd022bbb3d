#include "controllers/apply/applying.h"

#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <set>

#include "controllers/apply/autoscalers.h"
#include "controllers/apply/existing.h"
#include "controllers/apply/pod_rows.h"
#include "controllers/apply/updates.h"
#include "controllers/apply/workload_rows.h"
#include "controllers/workloads/expansion.h"
#include "controllers/workloads/pod_template.h"
#include "controllers/workloads/replica_pods.h"
#include "kube/decode/reader.h"
#include "model/gang.h"

namespace stowage::controllers {
namespace {

using model::Kind;

std::vector<const model::Workload*> stored_workloads(const std::vector<AppliedObject>& objects) {
  std::vector<const model::Workload*> workloads;
  for (const AppliedObject& applied : objects) {
    if (applied.is_stored_workload()) workloads.push_back(&applied.workload());
  }
  return workloads;
}

// Decides for each pod and workload whether its pods are made now or in a turn of its own, and makes the
// former.
class Applier {
 public:
  Applier(ApiServer& api, std::vector<AppliedObject> objects, std::span<const model::Node* const> nodes,
          const ApplyOptions& options)
      : api_(api),
        cluster_(api.cluster()),
        objects_(std::move(objects)),
        nodes_(nodes),
        gives_turns_(options.controllers && !options.as_one_set),
        keeps_pods_(gives_turns_ && !options.replace),
        existing_(cluster_, stored_workloads(objects_)),
        admission_(cluster_.objects(), api.admission_plugins()) {}

  Applied run() && {
    find_workloads_with_pods();
    for (const AppliedObject& applied : objects_) {
      if (applied.is_stored_workload() && applied.replaces) remove_what_it_controls(applied.workload());
    }
    for (const AppliedObject& applied : objects_) {
      if (!needs_turn_itself(applied)) continue;
      if (api_.quotas().covers(applied.object->ns)) contested_quotas_.insert(applied.object->ns);
      frees_room_ |= applied.before != nullptr;
    }
    for (AppliedObject& applied : objects_) add(applied);
    if (!api_.quotas().empty()) {
      for (const NewPod& made : pods_) remove_namesakes(*made.pod);
      result_.quotas = api_.quotas();
    }
    create_pods();
    result_.plan = std::make_shared<ApplyPlan>(std::move(plan_));
    return std::move(result_);
  }

 private:
  static constexpr std::size_t kNoRow = SIZE_MAX;
  struct NewPod {
    std::shared_ptr<model::Pod> pod;
    std::size_t row;
    bool is_ordered = false;
  };

  // ---- What is there already.

  // A controller adopts the pods that it finds, so a dump that is applied must not get each pod twice.
  void find_workloads_with_pods() {
    WorkloadSet workloads;
    for (const model::Workload* workload : stored_workloads(objects_)) {
      workloads.add(*workload);
      given_.insert(workload);
    }
    if (workloads.empty()) return;
    for (const AppliedObject& applied : objects_) {
      if (applied.object->kind != Kind::Pod || !workloads.controls(*applied.object, cluster_.objects()))
        continue;
      if (const auto top = top_workload(*applied.object, cluster_.objects())) with_own_pods_.insert(*top);
    }
  }

  void remove_what_it_controls(const model::Workload& workload) {
    result_.replaced.add(workload);
    const ExistingObjects::Owned& owned = existing_.of(workload);
    for (const engine::PodRecord* record : owned.pods) api_.delete_pod(*record);
    for (const model::ObjectRef& child : owned.children) {
      if (!given_.contains(child.get())) api_.delete_object(child->kind, child->ns, child->name);
    }
  }

  void remove_namesakes(const model::Pod& pod) {
    while (const engine::PodRecord* old = cluster_.find_pod(pod.ns, pod.name)) {
      if (old->arrival >= first_created_) warn_of_double(pod, api_.warnings());
      api_.delete_pod(*old);
    }
  }

  bool stays_in_place(const model::Pod& pod) {
    const engine::PodRecord* old = keeps_pods_ ? cluster_.find_pod(pod.ns, pod.name) : nullptr;
    if (old == nullptr || old->is_waiting() || old->pod->terminating) return false;
    model::Pod admitted = pod;
    admission_.admit(admitted, Arrival::applied);
    return is_update_in_place(admitted, *old->pod);
  }

  // ---- Now, or in a turn.

  bool needs_turn_itself(const AppliedObject& applied) const {
    if (!gives_turns_ || applied.refusal) return false;
    if (!applied.hook_turns.empty()) return true;
    if (applied.object->kind == Kind::Pod || applied.object->kind == Kind::CronJob) return false;
    const model::Workload& workload = applied.workload();
    if (!applied.replaces && (applied.before || workload.paused || !existing_.of(workload).pods.empty()))
      return true;
    if (workload.kind != Kind::StatefulSet) return false;
    // A gang would be placed whole, where the controller makes only its first member.
    return (workload.ordered_ready && model::gang_of(workload.pod_template)) ||
           (!workload.claim_templates.empty() && api_.quotas().covers(workload.ns));
  }

  // Making a pod takes its quota, and its room if it states a node. Neither may come ahead of another's turn.
  bool needs_turn(const AppliedObject& applied, const model::Pod& pod) const {
    return needs_turn_itself(applied) || contested_quotas_.contains(applied.object->ns) ||
           (frees_room_ && !pod.node_name.empty());
  }

  void add(AppliedObject& applied) {
    if (applied.refusal) {
      plan_.rows.push_back(row_for(*applied.object));
      blame(plan_.rows.back(), "the API server refuses it: " + *applied.refusal);
    } else if (applied.object->kind == Kind::Pod) {
      add_pod(applied);
    } else if (makes_pods(applied.workload())) {
      plan_.rows.push_back(row_for(*applied.object));
      add_workload(applied);
    }
  }

  void add_pod(AppliedObject& applied) {
    const auto& pod = static_cast<const model::Pod&>(*applied.object);
    if (applied.hook_turns.empty() && stays_in_place(pod)) return;
    if (needs_turn(applied, pod)) {
      remove_namesakes(pod);
      add_turns({.pod = std::static_pointer_cast<const model::Pod>(applied.object)}, pod, applied.hook_turns);
    } else {
      pods_.push_back({std::static_pointer_cast<model::Pod>(std::move(applied.object)), kNoRow});
    }
  }

  bool makes_pods(const model::Workload& workload) {
    const model::ObjectStore& objects = cluster_.objects();
    const std::optional<WorkloadName> top = top_workload(workload, objects);
    if (with_own_pods_.contains(top.value_or(name_of_workload(workload)))) {
      api_.warnings().add("own pods",
                          kube::describe(workload) + " is applied with pods of its own, so it makes no more");
      return false;
    }
    // A ReplicaSet beside its Deployment stands for the same pods.
    return !top || !given_.contains(objects.find(top->kind, top->ns, top->name));
  }

  void add_workload(const AppliedObject& applied) {
    const model::Workload& workload = applied.workload();
    if (workload.kind == Kind::CronJob && applied.before && has_same_runs(workload, *applied.before)) {
      plan_.rows.back().status = WorkloadStatus::unchanged;
    } else if (!needs_turn(applied, workload.pod_template) ||
               (workload.kind == Kind::CronJob && workload.suspended)) {
      expand_now(workload);
    } else {
      add_workload_turns(applied);
    }
  }

  void add_workload_turns(const AppliedObject& applied) {
    ApplyPlan::Turn turn = {.workload = std::static_pointer_cast<const model::Workload>(applied.object),
                            .before = applied.before,
                            .same_template = applied.same_template,
                            .row = plan_.rows.size() - 1};
    if (turn.workload->kind == Kind::CronJob) {
      const std::shared_ptr<model::Workload> job = next_job(*turn.workload);
      if (!create_part(job)) return;
      turn = {.workload = job, .row = turn.row};
    } else if (!applied.replaces && !applied.before) {
      warn_if_template_unknown(*turn.workload);
    }
    const model::Pod sample = pod_from_template(*turn.workload);
    add_turns(std::move(turn), sample, applied.hook_turns);
  }

  void warn_if_template_unknown(const model::Workload& workload) {
    const ExistingObjects::Owned& owned = existing_.of(workload);
    if (owned.pods.empty() || !owned.children.empty()) return;
    if (workload.kind == Kind::ReplicaSet || workload.kind == Kind::ReplicationController) return;
    api_.warnings().add("no stored workload",
                        "the state has pods of " + kube::describe(workload) +
                            " but not the workload itself, so its template counts as changed");
  }

  void add_turns(ApplyPlan::Turn turn, model::Pod sample, const std::vector<Hook>& hook_turns) {
    admission_.admit(sample, Arrival::applied);
    turn.priority = sample.priority();
    for (const Hook hook : hook_turns.empty() ? std::vector{Hook::none} : hook_turns) {
      turn.hook = hook;
      plan_.turns.push_back(turn);
      pods_before_turn_.push_back(pods_.size());
    }
  }

  // ---- The pods that are made now.

  // If it is refused, the last row says so.
  bool create_part(const NewObject& part) {
    const Rejection refusal = api_.create(part);
    if (refusal) blame(plan_.rows.back(), kube::describe(*part) + " is refused: " + *refusal);
    return !refusal;
  }

  void expand_now(const model::Workload& workload) {
    Expansion made = expand(workload, nodes_);
    WorkloadResult& row = plan_.rows.back();
    row.wanted = std::ssize(made.pods);
    if (!std::ranges::all_of(made.objects, [&](const NewObject& part) { return create_part(part); })) return;
    if (made.pods.empty()) return;
    row.placed = row.wanted;
    const bool is_ordered = gives_turns_ && workload.kind == Kind::StatefulSet && workload.ordered_ready;
    plan_.expanded.push_back({*direct_workload(*made.pods.front()), plan_.rows.size() - 1, is_ordered});
    for (auto& pod : made.pods) pods_.push_back({std::move(pod), plan_.rows.size() - 1, is_ordered});
  }

  void create_pods() {
    result_.waiting.reserve(pods_.size());
    std::size_t next_turn = 0;
    for (std::size_t i = 0; i < pods_.size(); ++i) {
      const engine::PodRecord* record = create_pod(std::move(pods_[i]));
      if (record == nullptr) continue;
      first_created_ = std::min(first_created_, record->arrival);
      for (; next_turn < plan_.turns.size() && pods_before_turn_[next_turn] <= i; ++next_turn) {
        plan_.turns[next_turn].arrival = record->arrival;
      }
    }
  }

  const engine::PodRecord* create_pod(NewPod made) {
    if (made.is_ordered && plan_.rows[made.row].status == WorkloadStatus::stuck) {
      --plan_.rows[made.row].placed;
      return nullptr;
    }
    made.pod->applied = true;
    remove_namesakes(*made.pod);
    ApiServer::Created created = api_.create_pod(std::move(made.pod));
    if (created.record == nullptr) {
      if (made.row != kNoRow) {
        --plan_.rows[made.row].placed;
        blame_refusal(plan_.rows[made.row], created.rejected);
      }
      result_.rejected.push_back(std::move(created.rejected));
    } else if (created.record->is_waiting()) {
      result_.waiting.push_back({created.record->pod, created.record});
    } else if (made.row != kNoRow) {
      plan_.bound.push_back(bound_decision(*created.record));
    }
    return created.record;
  }

  ApiServer& api_;
  engine::Cluster& cluster_;
  std::vector<AppliedObject> objects_;
  std::span<const model::Node* const> nodes_;
  bool gives_turns_;
  bool keeps_pods_;
  ExistingObjects existing_;
  PodAdmission admission_;

  absl::flat_hash_set<const model::Object*> given_;  // The workloads that are applied.
  std::set<WorkloadName> with_own_pods_;
  std::set<model::Symbol>
      contested_quotas_;     // The namespaces that have a quota, and something that has a turn.
  bool frees_room_ = false;  // Some workload may delete pods in its turn.

  std::vector<NewPod> pods_;
  std::vector<std::size_t> pods_before_turn_;
  std::uint64_t first_created_ = UINT64_MAX;  // The arrival of the first of those pods.
  ApplyPlan plan_;
  Applied result_;
};

// From the youngest running pod of each workload that is applied. The cluster must still have the old
// templates.
Injections learn_injections(ClusterReplica& replica, const std::vector<NewObject>& objects) {
  const engine::Cluster& cluster = replica.cluster();
  std::vector<const model::Workload*> workloads;
  for (const NewObject& object : objects) {
    if (model::is_workload(object->kind))
      workloads.push_back(static_cast<const model::Workload*>(object.get()));
    if (object->kind != Kind::HorizontalPodAutoscaler) continue;
    const std::optional<WorkloadName> target =
        autoscaler_target(static_cast<const model::HorizontalPodAutoscaler&>(*object));
    const model::Object* scaled =
        target ? cluster.objects().find(target->kind, target->ns, target->name) : nullptr;
    if (scaled != nullptr) workloads.push_back(static_cast<const model::Workload*>(scaled));
  }
  const ExistingObjects existing(cluster, workloads);
  PodAdmission admission(cluster.objects(), replica.setup().admission);
  Injections injections;
  for (const model::Workload* workload : workloads) {
    const model::Pod* youngest = nullptr;
    for (const engine::PodRecord* record : existing.of(*workload).pods) {
      if (youngest == nullptr || record->pod->created >= youngest->created) youngest = record->pod.get();
    }
    if (youngest != nullptr) injections.learn(*youngest, cluster.objects(), admission);
  }
  return injections;
}

ApiServer::Scope scope_for(const ApplyOptions& options) {
  if (!options.controllers) return ApiServer::Scope::pods;
  // Each copy of the set gets claims of its own, which bind as it is made.
  return options.as_one_set ? ApiServer::Scope::objects : ApiServer::Scope::binding;
}

}  // namespace

Applied apply_objects(ClusterReplica& replica, std::vector<NewObject> objects,
                      std::span<const model::Node* const> nodes, const ApplyOptions& options) {
  drop_idle_hooks(objects, options);
  Injections injections = options.controllers ? learn_injections(replica, objects) : Injections();
  store_settings(objects, replica.cluster());
  ApiServer api(replica, quotas_in_use(replica.cluster()), scope_for(options));
  api.injections() = std::move(injections);
  Applied result = Applier(api, store_objects(std::move(objects), options, api), nodes, options).run();
  result.warnings = api.warnings().texts();
  result.claims = api.new_claims();
  if (options.controllers) {
    api.write_quota_status();
    result.plan->injections = std::move(api.injections());
  } else {
    result.plan.reset();
  }
  return result;
}

}  // namespace stowage::controllers
