#include "controllers/apply/storing.h"

#include <absl/container/flat_hash_map.h>

#include "controllers/apply/autoscalers.h"
#include "controllers/apply/updates.h"
#include "kube/decode/reader.h"

namespace stowage::controllers {
namespace {

using model::Kind;

bool is_setting(Kind kind) {
  return !model::info(kind).namespaced || kind == Kind::LimitRange || kind == Kind::ResourceQuota;
}

bool has_scale(Kind kind) { return kind != Kind::DaemonSet && kind != Kind::Job && kind != Kind::CronJob; }

// Empty unless it is a hook that ends.
std::vector<Hook> turns_as_hook(const model::Object& object, const ApplyOptions& options) {
  if (!options.controllers || object.annotations.empty()) return {};
  std::vector<Hook> turns = hook_turns(object);
  std::erase(turns, Hook::none);
  return turns;
}

class WorkloadStorer {
 public:
  WorkloadStorer(const std::vector<NewObject>& objects, const ApplyOptions& options, ApiServer& api)
      : options_(options), api_(api) {
    if (options.controllers) autoscalers_.emplace(api.cluster().objects(), options.hpa_max);
    for (const NewObject& object : objects) {
      if (model::is_workload(object->kind)) last_of_name_[name_of_workload(*object)] = object.get();
    }
  }

  // Nothing if a later one has its name.
  std::optional<AppliedObject> store(NewObject object) {
    if (last_of_name_.at(name_of_workload(*object)) != object.get()) {
      warn_of_double(*object, api_.warnings());
      return std::nullopt;
    }
    AppliedObject applied = {std::move(object)};
    auto& workload = static_cast<model::Workload&>(*applied.object);
    applied.hook_turns = turns_as_hook(workload, options_);
    applied.replaces =
        !options_.controllers || options_.replace || options_.as_one_set || !applied.hook_turns.empty();
    const WorkloadRef stored = find_stored(name_of_workload(workload));
    if (!applied.replaces) compare_with_stored(applied, stored);
    if (autoscalers_ && has_scale(workload.kind)) {
      const std::int32_t count = workload.replicas.value_or(stored ? stored->replicas.value_or(1) : 1);
      workload.replicas = autoscalers_->replicas(workload, count);
    }
    if (!applied.refusal) applied.refusal = api_.apply(applied.object);
    return applied;
  }

  // Nothing unless the autoscaler changes the count of a workload that is not applied itself.
  std::optional<AppliedObject> rescale_target(const model::HorizontalPodAutoscaler& autoscaler) {
    const std::optional<WorkloadName> target = autoscaler_target(autoscaler);
    if (!autoscalers_ || options_.as_one_set || !target || last_of_name_.contains(*target))
      return std::nullopt;
    const WorkloadRef stored = find_stored(*target);
    if (!stored) return std::nullopt;
    auto scaled = std::make_shared<model::Workload>(*stored);
    scaled->replicas = autoscalers_->replicas(*stored, stored->replicas.value_or(1));
    if (scaled->replicas == stored->replicas.value_or(1)) return std::nullopt;
    api_.cluster().put(scaled);
    return AppliedObject{.object = std::move(scaled), .before = stored, .same_template = true};
  }

 private:
  WorkloadRef find_stored(const WorkloadName& name) const {
    const model::ObjectStore::Table& table = api_.cluster().objects().all(name.kind);
    const auto found = table.find({name.ns, name.name});
    return found != table.end() ? std::static_pointer_cast<const model::Workload>(found->second) : nullptr;
  }

  void compare_with_stored(AppliedObject& applied, const WorkloadRef& stored) {
    auto& workload = static_cast<model::Workload&>(*applied.object);
    if (stored) {
      applied.refusal = check_update(workload, *stored);
      applied.same_template = has_same_template(workload, *stored);
      if (!applied.same_template && may_be_same_template(workload, *stored)) {
        api_.warnings().add("env values", "the state has no environment values for " +
                                              kube::describe(workload) +
                                              ", so its template counts as changed; a new snapshot can tell");
      }
    }
    // A Job cannot roll out a template, so one that is not known to be the same is another run.
    applied.replaces = workload.kind == Kind::Job && !applied.same_template;
    if (!stored || applied.replaces) return;
    applied.before = stored;
    keep_stored_fields(workload, *stored);
  }

  const ApplyOptions& options_;
  ApiServer& api_;
  std::optional<Autoscalers> autoscalers_;
  absl::flat_hash_map<WorkloadName, const model::Object*, WorkloadNameHash> last_of_name_;
};

}  // namespace

void drop_idle_hooks(std::vector<NewObject>& objects, const ApplyOptions& options) {
  if (!options.controllers) return;
  std::erase_if(objects, [&](const NewObject& object) {
    if (object->annotations.empty()) return false;
    const bool makes_pods = object->kind == Kind::Pod || model::is_workload(object->kind);
    return hook_turns(*object).empty() ||
           (options.as_one_set && makes_pods && !turns_as_hook(*object, options).empty());
  });
}

void store_settings(const std::vector<NewObject>& objects, engine::Cluster& cluster) {
  for (const NewObject& object : objects) {
    if (!is_setting(object->kind)) continue;
    admit_object(*object, Arrival::applied, cluster.objects());
    cluster.put(object);
  }
}

std::vector<AppliedObject> store_objects(std::vector<NewObject> objects, const ApplyOptions& options,
                                         ApiServer& api) {
  // Autoscalers go first, as they decide the counts.
  absl::flat_hash_map<const model::Object*, Rejection> refusals;
  for (const NewObject& object : objects) {
    if (object->kind == Kind::Pod || model::is_workload(object->kind) || is_setting(object->kind)) continue;
    if (Rejection refusal = api.apply(object)) refusals[object.get()] = std::move(refusal);
  }
  WorkloadStorer workloads(objects, options, api);
  std::vector<AppliedObject> stored;
  stored.reserve(objects.size());
  for (NewObject& object : objects) {
    std::optional<AppliedObject> applied;
    if (object->kind == Kind::Pod) {
      applied = {.hook_turns = turns_as_hook(*object, options)};
      applied->object = std::move(object);
    } else if (model::is_workload(object->kind)) {
      applied = workloads.store(std::move(object));
    } else if (const auto refused = refusals.find(object.get()); refused != refusals.end()) {
      applied = {.object = std::move(object), .refusal = refused->second};
    } else if (object->kind == Kind::HorizontalPodAutoscaler) {
      applied = workloads.rescale_target(static_cast<const model::HorizontalPodAutoscaler&>(*object));
    }
    if (applied) stored.push_back(std::move(*applied));
  }
  return stored;
}

void warn_of_double(const model::Object& object, kube::Warnings& warnings) {
  warnings.add("twice", kube::describe(object) + " is applied more than once; the last one counts");
}

}  // namespace stowage::controllers
