#include "controllers/workloads/replacement.h"

#include "controllers/workloads/ownership.h"
#include "controllers/workloads/pod_template.h"
#include "controllers/workloads/replica_pods.h"
#include "controllers/workloads/stateful_pods.h"

namespace stowage::controllers {
namespace {

std::shared_ptr<model::Pod> stateful_replacement(const model::Pod& old, const model::Workload& set,
                                                 const model::ObjectStore& objects) {
  const std::optional<std::int64_t> ordinal = ordinal_of(old, set.name);
  if (!ordinal) return nullptr;
  const bool is_held_back = set.strategy.type == model::UpdateStrategy::Type::RollingUpdate &&
                            *ordinal - set.first_ordinal < set.strategy.partition &&
                            set.current_revision != set.update_revision;
  if (is_held_back) {
    const auto* current = objects.find<model::ControllerRevision>(set.ns, set.current_revision);
    if (current == nullptr || !current->pod_template) return nullptr;
    return StatefulPods(set, *current->pod_template, current->name).make(*ordinal);
  }
  // Without a status nothing says that the template has changed since the pod was made.
  const model::Symbol* own = find(old.labels, "controller-revision-hash");
  const model::Symbol revision = !set.update_revision.empty() ? set.update_revision
                                 : own != nullptr             ? *own
                                                              : revision_label(set);
  return StatefulPods(set, set.pod_template, revision).make(*ordinal);
}

}  // namespace

std::shared_ptr<model::Pod> replacement_for(const model::Pod& old, const model::ObjectStore& objects) {
  using model::Kind;
  const std::optional<WorkloadName> owner = direct_workload(old);
  const model::Object* found = owner ? objects.find(owner->kind, owner->ns, owner->name) : nullptr;
  if (found == nullptr) return nullptr;
  const auto& workload = static_cast<const model::Workload&>(*found);
  if (workload.pod_template.spec->containers.empty()) return nullptr;
  if (workload.kind == Kind::StatefulSet) return stateful_replacement(old, workload, objects);
  if (workload.kind != Kind::ReplicaSet && workload.kind != Kind::ReplicationController &&
      workload.kind != Kind::Job) {
    return nullptr;
  }
  std::shared_ptr<model::Pod> pod = ReplicaPods(workload).make(completion_index(old).value_or(0));
  pod->name = old.name;
  return pod;
}

}  // namespace stowage::controllers
