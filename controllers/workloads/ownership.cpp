#include "controllers/workloads/ownership.h"

#include "model/names.h"

namespace stowage::controllers {
namespace {

using model::Kind;

// The parent of `child`, if that is named <parent>-<suffix>.
std::optional<WorkloadName> named_without(const WorkloadName& child, std::string_view suffix, Kind parent) {
  std::string_view name = child.name.view();
  if (!name.ends_with(suffix)) return std::nullopt;
  name.remove_suffix(suffix.size());
  if (!name.ends_with('-')) return std::nullopt;
  return WorkloadName{parent, child.ns, model::Symbol(name.substr(0, name.size() - 1))};
}

// The workload that controls `direct`, which controls `object`.
std::optional<WorkloadName> outer_workload(const model::Object& object, const WorkloadName& direct,
                                           const model::ObjectStore& objects) {
  if (const model::Object* stored = objects.find(direct.kind, direct.ns, direct.name)) {
    return direct_workload(*stored);
  }
  if (direct.kind == Kind::Job) return named_without(direct, model::kCronRunSuffix, Kind::CronJob);
  static const model::Symbol kTemplateHash = "pod-template-hash";
  const model::Symbol* hash = find(object.labels, kTemplateHash);
  if (direct.kind != Kind::ReplicaSet || hash == nullptr) return std::nullopt;
  return named_without(direct, hash->view(), Kind::Deployment);
}

}  // namespace

// Other API groups reuse these kinds' names, so the group counts too.
std::optional<WorkloadName> direct_workload(const model::Object& object) {
  if (!object.controller) return std::nullopt;
  for (const Kind kind : {Kind::ReplicaSet, Kind::DaemonSet, Kind::StatefulSet, Kind::Job, Kind::Deployment,
                          Kind::CronJob, Kind::ReplicationController}) {
    const model::KindInfo& known = model::info(kind);
    if (object.controller->kind == known.name && object.controller->api_version == known.api_version) {
      return WorkloadName{kind, object.ns, object.controller->name};
    }
  }
  return std::nullopt;
}

std::optional<WorkloadName> top_workload(const model::Object& object, const model::ObjectStore& objects) {
  const std::optional<WorkloadName> direct = direct_workload(object);
  if (!direct) return std::nullopt;
  return outer_workload(object, *direct, objects).value_or(*direct);
}

bool WorkloadSet::controls(const model::Object& object, const model::ObjectStore& objects) const {
  const std::optional<WorkloadName> direct = direct_workload(object);
  if (!direct) return false;
  if (names_.contains(*direct)) return true;
  const std::optional<WorkloadName> outer = outer_workload(object, *direct, objects);
  return outer && names_.contains(*outer);
}

}  // namespace stowage::controllers
