#include "controllers/disruption/replacements.h"

#include <fmt/core.h>

#include <algorithm>

#include "controllers/apply/pod_rows.h"
#include "controllers/cluster/displacing.h"
#include "controllers/cluster/pod_roles.h"
#include "controllers/disruption/node_states.h"
#include "controllers/workloads/replacement.h"
#include "controllers/workloads/stateful_pods.h"

namespace stowage::controllers {
namespace {

bool state_lacks(model::Kind kind, const model::ObjectStore& objects) {
  return std::ranges::all_of(objects.all(kind), [](const auto& entry) { return entry.second->applied; });
}

const model::Workload* stateful_set_of(const model::Pod& pod, const model::ObjectStore& objects) {
  const std::optional<WorkloadName> name = direct_workload(pod);
  if (!name || name->kind != model::Kind::StatefulSet) return nullptr;
  return static_cast<const model::Workload*>(objects.find(name->kind, name->ns, name->name));
}

void take_identity(model::Pod& replacement, const model::Pod& old) {
  replacement.name = old.name;
  replacement.uid = old.uid;
  replacement.created = old.created;
  replacement.applied = old.applied;
}

// One that is terminating will end and be made again, unless its node is unreachable.
bool holds_up_later_ordinals(const engine::PodRecord& record) {
  if (record.node != nullptr && record.node->live && is_unreachable(*record.node->node)) return true;
  return !record.pod->terminating && !record.pod->is_finished() && !is_ready(record);
}

}  // namespace

MissingKinds::MissingKinds(const model::ObjectStore& objects)
    : claims(state_lacks(model::Kind::PersistentVolumeClaim, objects)),
      volumes(state_lacks(model::Kind::PersistentVolume, objects)),
      device_claims(state_lacks(model::Kind::ResourceClaim, objects)),
      device_claim_templates(state_lacks(model::Kind::ResourceClaimTemplate, objects)),
      priority_classes(state_lacks(model::Kind::PriorityClass, objects)),
      runtime_classes(state_lacks(model::Kind::RuntimeClass, objects)) {}

void Replacements::add(std::size_t entry) {
  DisplacedPod& pod = displaced_[entry];
  if (std::optional<std::string> why = why_unknown(*pod.old)) {
    auto details = std::make_shared<engine::Decision::Details>();
    details->message = std::move(*why);
    pod.decision = {.pod = pod.old, .status = engine::Status::unknown, .details = std::move(details)};
    return;
  }
  const model::Workload* set = stateful_set_of(*pod.old, api_.cluster().objects());
  const std::optional<std::int64_t> ordinal =
      set != nullptr && set->ordered_ready ? ordinal_of(*pod.old, set->name) : std::nullopt;
  if (!ordinal) {
    // A quota or a kubelet may have room for it only after the turn's other deletions.
    if (api_.quotas().covers(pod.old->ns)) return due_.push_back(entry);
    make(entry);
    if (pod.rejection) due_.push_back(entry);
    return;
  }
  const WorkloadName name = name_of_workload(*set);
  OrderedSet& ordered =
      ordered_.try_emplace(name, OrderedSet{.checked_below = set->first_ordinal}).first->second;
  if (ordered.entries.empty()) waiting_sets_[name] = &ordered;
  ordered.entries.emplace(*ordinal, entry);
  if (*ordinal < ordered.checked_below) ordered.doubtful.insert(*ordinal);
}

// The pod ran, so what it names exists.
std::optional<std::string> Replacements::why_unknown(const model::Pod& old) const {
  if (old.node_name.empty()) return std::nullopt;
  for (const model::Volume& volume : old.spec->volumes) {
    if (volume.source.type != model::VolumeSource::Type::PersistentVolumeClaim) continue;
    const auto* claim = api_.cluster().objects().find<model::PersistentVolumeClaim>(old.ns, volume.source.id);
    if (missing_.claims) {
      return fmt::format("it uses the claim {}, and the state has no PersistentVolumeClaims",
                         volume.source.id.view());
    }
    if (missing_.volumes && claim != nullptr && !claim->volume_name.empty()) {
      return fmt::format("it uses the volume {}, and the state has no PersistentVolumes",
                         claim->volume_name.view());
    }
  }
  for (const model::PodResourceClaim& entry : old.spec->resource_claims) {
    if (!entry.claim_name.empty() && missing_.device_claims)
      return fmt::format("it uses the claim {}, and the state has no ResourceClaims",
                         entry.claim_name.view());
    if (!entry.template_name.empty() && missing_.device_claim_templates)
      return fmt::format("it uses the template {}, and the state has no ResourceClaimTemplates",
                         entry.template_name.view());
  }
  return std::nullopt;
}

void Replacements::retry_refused() {
  due_.insert(due_.end(), over_quota_.begin(), over_quota_.end());
  over_quota_.clear();
}

std::vector<engine::PodId> Replacements::make_due() {
  for (const auto& [name, set] : waiting_sets_) make_next(name, *set);
  std::erase_if(waiting_sets_, [](const auto& named) { return named.second->entries.empty(); });
  std::ranges::sort(due_, {}, [this](std::size_t entry) { return displaced_[entry].deletion; });
  for (const std::size_t entry : std::exchange(due_, {})) {
    make(entry);
    const std::optional<RejectedPod>& rejection = displaced_[entry].rejection;
    if (rejection && rejection->over_quota) over_quota_.push_back(entry);
  }
  return std::exchange(made_, {});
}

void Replacements::make_next(const WorkloadName& name, OrderedSet& set) {
  const auto [ordinal, entry] = *set.entries.begin();
  model::PodRef in_the_way = first_unready(name, set, ordinal);
  if (!in_the_way) {
    make(entry);
    if (!displaced_[entry].rejection) set.entries.erase(set.entries.begin());
    in_the_way = displaced_[entry].old;
  }
  for (const auto& [later, other] : set.entries) displaced_[other].waits_for = in_the_way;
}

model::PodRef Replacements::first_unready(const WorkloadName& name, OrderedSet& set,
                                          std::int64_t below) const {
  const engine::Cluster& cluster = api_.cluster();
  const auto if_in_the_way = [&](std::int64_t ordinal) -> model::PodRef {
    const engine::PodRecord* record =
        cluster.find_pod(name.ns, model::Symbol(fmt::format("{}-{}", name.name.view(), ordinal)));
    return record != nullptr && holds_up_later_ordinals(*record) ? record->pod : nullptr;
  };
  for (auto at = set.doubtful.begin(); at != set.doubtful.end() && *at < below; at = set.doubtful.erase(at)) {
    if (model::PodRef pod = if_in_the_way(*at)) return pod;
  }
  // An ordinal far beyond the number of pods must not cost a look-up for each lower one.
  set.checked_below = std::max(set.checked_below, below - static_cast<std::int64_t>(cluster.pod_count()));
  for (; set.checked_below < below; ++set.checked_below) {
    if (model::PodRef pod = if_in_the_way(set.checked_below)) return pod;
  }
  return nullptr;
}

void Replacements::make(std::size_t entry) {
  DisplacedPod& pod = displaced_[entry];
  ApiServer::Created created = create_replacement(pod.old);
  pod.rejection.reset();
  if (created.record == nullptr) {
    pod.rejection = std::move(created.rejected);
  } else if (const engine::PodRecord& record = *created.record; record.is_waiting()) {
    api_.cluster().apply(engine::PodChange{.id = record.id, .pod = record.pod, .arrival = pod.arrival});
    made_.push_back(record.id);
  } else {  // Its template names a node.
    pod.decision = bound_decision(record);
  }
}

ApiServer::Created Replacements::create_replacement(const model::PodRef& old) {
  const auto known = precedents_.find(old->controller.get());
  if (known != precedents_.end() && known->second.old->ns == old->ns &&
      &*known->second.old->spec == &*old->spec) {
    auto pod = std::make_shared<model::Pod>(*known->second.made);
    take_identity(*pod, *old);
    return api_.create_admitted_pod(std::move(pod));
  }
  std::shared_ptr<model::Pod> pod = replacement_for(*old, api_.cluster().objects());
  return pod ? create_from_template(std::move(pod), old) : api_.create_admitted_pod(waiting_copy_of(*old));
}

ApiServer::Created Replacements::create_from_template(std::shared_ptr<model::Pod> pod,
                                                      const model::PodRef& old_pod) {
  const model::Pod& old = *old_pod;
  take_identity(*pod, old);
  make_up_missing_classes(*pod, old);
  const model::ObjectStore& objects = api_.cluster().objects();
  const auto lacks_claim = [&](const model::Volume& volume) {
    return volume.source.type == model::VolumeSource::Type::PersistentVolumeClaim &&
           objects.find<model::PersistentVolumeClaim>(pod->ns, volume.source.id) == nullptr;
  };
  const model::Workload* set = stateful_set_of(old, objects);
  if (set != nullptr && std::ranges::any_of(pod->spec->volumes, lacks_claim)) {
    for (const auto& claim : StatefulPods(*set, set->pod_template, {}).claims(*ordinal_of(old, set->name))) {
      if (Rejection rejection = api_.create(claim))
        return {.rejected = {std::move(pod), std::move(*rejection)}};
    }
  }
  const bool knows_injections = api_.learn_injections(old);
  ApiServer::Created created = api_.create_pod(std::move(pod));
  if (knows_injections && created.record != nullptr && old.controller->kind == "ReplicaSet" &&
      created.record->pod->spec->resource_claims.empty())
    precedents_[old.controller.get()] = {old_pod, created.record->pod};
  return created;
}

// A dump that leaves these kinds out must not get the pod refused. The old pod shows what its classes gave
// it.
void Replacements::make_up_missing_classes(const model::Pod& pod, const model::Pod& old) {
  engine::Cluster& cluster = api_.cluster();
  const model::Symbol& priority_name = pod.spec->priority_class_name;
  if (missing_.priority_classes && !priority_name.empty() &&
      !cluster.objects().find<model::PriorityClass>(priority_name)) {
    auto priority_class = std::make_shared<model::PriorityClass>();
    priority_class->name = priority_name;
    priority_class->value = old.priority();
    if (old.spec->preemption_policy == model::PreemptionPolicy::Never) {
      priority_class->preemption_policy = model::PreemptionPolicy::Never;
    }
    cluster.put(std::move(priority_class));
  }
  const model::Symbol& runtime_name = pod.spec->runtime_class_name;
  if (missing_.runtime_classes && !runtime_name.empty() &&
      !cluster.objects().find<model::RuntimeClass>(runtime_name)) {
    auto runtime_class = std::make_shared<model::RuntimeClass>();
    runtime_class->name = runtime_name;
    runtime_class->overhead = old.spec->overhead;
    const auto is_added = [&](const model::Label& label) {
      return !model::find(pod.spec->node_selector, label.key);
    };
    std::ranges::copy_if(old.spec->node_selector, std::back_inserter(runtime_class->node_selector), is_added);
    const auto& own = pod.spec->tolerations;
    const auto is_new = [&](const model::Toleration& one) {
      return std::ranges::find(own, one) == own.end();
    };
    std::ranges::copy_if(old.spec->tolerations, std::back_inserter(runtime_class->tolerations), is_new);
    cluster.put(std::move(runtime_class));
  }
}

}  // namespace stowage::controllers
