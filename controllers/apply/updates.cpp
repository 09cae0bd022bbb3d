#include "controllers/apply/updates.h"

#include <algorithm>

#include "controllers/workloads/pod_template.h"

namespace stowage::controllers {
namespace {

bool is_same_selector(const model::Workload& a, const model::Workload& b) {
  if (!a.selector || !b.selector) return true;
  return std::ranges::is_permutation(a.selector->requirements, b.selector->requirements);
}

bool is_same_claim_template(const model::PersistentVolumeClaim& a, const model::PersistentVolumeClaim& b) {
  return a.name == b.name && a.access_modes == b.access_modes && a.volume_mode == b.volume_mode &&
         a.storage_class_name == b.storage_class_name && a.requested_storage == b.requested_storage;
}

std::string_view changed_immutable_field(const model::Workload& applied, const model::Workload& stored) {
  switch (applied.kind) {
    case model::Kind::Job:
      return has_same_template(applied, stored) || may_be_same_template(applied, stored) ? ""
                                                                                         : "spec.template";
    case model::Kind::StatefulSet:
      if (applied.ordered_ready != stored.ordered_ready) return "spec.podManagementPolicy";
      if (!std::ranges::equal(applied.claim_templates, stored.claim_templates, is_same_claim_template)) {
        return "spec.volumeClaimTemplates";
      }
      [[fallthrough]];
    case model::Kind::Deployment:
    case model::Kind::DaemonSet:
    case model::Kind::ReplicaSet:
      return is_same_selector(applied, stored) ? "" : "spec.selector";
    default:
      return "";
  }
}

// Admission may have added to each list of the pod that runs.
template <class List>
bool is_within(const List& applied, const List& running) {
  return std::ranges::all_of(
      applied, [&](const auto& item) { return std::ranges::find(running, item) != running.end(); });
}

bool containers_are_within(const std::vector<model::Container>& applied,
                           const std::vector<model::Container>& running) {
  return std::ranges::all_of(applied, [&](const model::Container& container) {
    const auto namesake = std::ranges::find(running, container.name, &model::Container::name);
    return namesake != running.end() &&
           is_within(container.resources.requests, namesake->resources.requests) &&
           is_within(container.ports, namesake->ports);
  });
}

}  // namespace

bool has_same_template(const model::Workload& applied, const model::Workload& stored) {
  return applied.digests.whole == stored.digests.whole ||
         applied.digests.whole == stored.digests.applied_fields;
}

bool may_be_same_template(const model::Workload& applied, const model::Workload& stored) {
  return stored.digests.lacks_env_values && applied.digests.outline == stored.digests.outline;
}

Rejection check_update(const model::Workload& applied, const model::Workload& stored) {
  // One that was written by hand may just have left a field out.
  const std::string_view field = stored.uid.empty() ? "" : changed_immutable_field(applied, stored);
  if (field.empty()) return std::nullopt;
  return std::string(field) + ": field is immutable; delete the " +
         std::string(model::info(applied.kind).name) + " first";
}

void keep_stored_fields(model::Workload& applied, const model::Workload& stored) {
  const bool is_job = applied.kind == model::Kind::Job || applied.kind == model::Kind::CronJob;
  applied.uid = stored.uid;
  applied.created = stored.created;
  if (!applied.replicas && !is_job) applied.replicas = stored.replicas;
  applied.current_revision = stored.current_revision;
  applied.update_revision = stored.update_revision;
  applied.finished = stored.finished;
  applied.succeeded = stored.succeeded;

  const bool is_same = has_same_template(applied, stored);
  const model::Symbol generation_key = "deprecated.daemonset.template.generation";
  if (const model::Symbol* generation = find(stored.annotations, generation_key)) {
    const std::int64_t next = model::parse_integer(generation->view()).value_or(0) + (is_same ? 0 : 1);
    set(applied.annotations, generation_key, model::Symbol(std::to_string(next)));
  }
  if (!is_same) return;
  applied.pod_template = stored.pod_template;
  applied.digests = stored.digests;
}

bool has_same_runs(const model::Workload& applied, const model::Workload& stored) {
  return has_same_template(applied, stored) && applied.schedule == stored.schedule &&
         replica_count(applied) == replica_count(stored);
}

bool is_update_in_place(const model::Pod& applied, const model::Pod& running) {
  const model::PodSpec& next = *applied.spec;
  const model::PodSpec& now = *running.spec;
  return (applied.node_name.empty() || applied.node_name == running.node_name) &&
         containers_are_within(next.containers, now.containers) &&
         containers_are_within(next.init_containers, now.init_containers) &&
         is_within(next.resources.requests, now.resources.requests) &&
         is_within(applied.labels, running.labels) && is_within(next.node_selector, now.node_selector) &&
         is_within(next.topology_spread_constraints, now.topology_spread_constraints) &&
         (!next.affinity || (now.affinity && *next.affinity == *now.affinity)) &&
         std::ranges::equal(next.volumes, now.volumes, {}, &model::Volume::source, &model::Volume::source);
}

}  // namespace stowage::controllers
