#include "perf/scheduler_perf/control_plane.h"

#include <fmt/core.h>

#include "kube/input/limits.h"
#include "model/policy.h"
#include "perf/scheduler_perf/failure.h"
#include "plugins/registry.h"

namespace stowage::perf {
namespace {

// Five characters that look random, as the API server's do, but repeat in every run and never collide.
std::string name_suffix(std::uint64_t serial) {
  constexpr std::string_view kAlphabet = "bcdfghjklmnpqrstvwxz2456789";
  constexpr std::uint64_t kStride = 8'868'113;  // Shares no factor with 27, so it visits all 27^5 suffixes.
  std::string suffix;
  for (std::uint64_t digits = serial * kStride; suffix.size() < 5; digits /= kAlphabet.size()) {
    suffix.insert(suffix.begin(), kAlphabet[digits % kAlphabet.size()]);
  }
  return suffix;
}

ObjectKey put_in_namespace(model::Object& object, const Symbol& ns) {
  if (!model::info(object.kind).namespaced) {
    object.ns = {};
  } else if (!ns.empty()) {
    object.ns = ns;
  }
  return {object.kind, object.ns, object.name};
}

std::shared_ptr<model::Pod> as_pod(std::shared_ptr<model::Object> object) {
  return std::static_pointer_cast<model::Pod>(std::move(object));
}

void copy_resources(const std::vector<model::Container>& from, std::vector<model::Container>& to) {
  for (model::Container& container : to) {
    for (const model::Container& source : from) {
      if (source.name == container.name) container.resources = source.resources;
    }
  }
}

AttemptResult result_of(const engine::Decision& decision) {
  if (decision.has_node()) return AttemptResult::scheduled;
  return decision.details && decision.details->is_error ? AttemptResult::error : AttemptResult::unschedulable;
}

}  // namespace

ControlPlane::ControlPlane(const model::Configuration& configuration, engine::SchedulerOptions options)
    : registry_(plugins::built_in()),
      scheduler_(configuration, registry_, std::move(options)),
      queue_(configuration.pod_initial_backoff, configuration.pod_max_backoff),
      hints_(queue_, configuration) {}

std::optional<ObjectKey> ControlPlane::create(Draft draft, const Symbol& ns) {
  // Upstream's API server runs without the Priority plugin, so a PriorityClass has no effect.
  if (!draft.object || draft.object->kind == model::Kind::PriorityClass) return std::nullopt;
  name(draft);
  const ObjectKey key = put_in_namespace(*draft.object, ns);
  if (exists(key)) throw WorkloadFailure(kube::describe(*draft.object) + " already exists");
  if (key.kind == model::Kind::Pod) {
    create_pod(as_pod(std::move(draft.object)), draft.lingering);
  } else {
    store(draft.object);
  }
  return key;
}

void ControlPlane::update(const Draft& draft, const Symbol& ns) {
  if (!draft.object || draft.object->kind == model::Kind::PriorityClass) return;
  const ObjectKey key = put_in_namespace(*draft.object, ns);
  if (!exists(key)) throw WorkloadFailure(kube::describe(*draft.object) + " does not exist");
  if (key.kind != model::Kind::Pod) return store(draft.object);

  const engine::PodRecord& record = existing_pod(key.ns, key.name);
  std::shared_ptr<model::Pod> next = as_pod(draft.object);
  if (!next->node_name.empty() && (record.node == nullptr || record.node->name != next->node_name)) {
    throw WorkloadFailure(kube::describe(*next) + ": an update may not change spec.nodeName");
  }
  admit(*next);
  next->terminating = record.pod->terminating;
  next->status = record.pod->status;
  replace_pod(record, std::move(next));
}

void ControlPlane::resize(const Draft& draft, const Symbol& ns) {
  const ObjectKey key = put_in_namespace(*draft.object, ns);
  const engine::PodRecord& record = existing_pod(key.ns, key.name);
  const std::shared_ptr<model::Pod> wanted = as_pod(draft.object);
  admit(*wanted);
  auto next = std::make_shared<model::Pod>(*record.pod);
  copy_resources(wanted->spec->containers, next->spec.edit().containers);
  copy_resources(wanted->spec->init_containers, next->spec.edit().init_containers);
  replace_pod(record, std::move(next));
}

void ControlPlane::remove(const ObjectKey& key, Grace grace) {
  if (key.kind == model::Kind::Pod) {
    if (const engine::PodRecord* record = cluster().find_pod(key.ns, key.name)) remove_pod(*record, grace);
  } else if (key.kind == model::Kind::Node) {
    if (cluster().remove_node(key.name)) hints_.node_changed(nullptr, nullptr);
  } else {
    admission_.reset();
    if (cluster().remove(key.kind, key.ns, key.name)) hints_.object_changed(key.kind);
  }
}

void ControlPlane::name(Draft& draft) {
  if (!draft.object->name.empty()) return;
  if (draft.generate_name.empty()) {
    throw WorkloadFailure(
        fmt::format("a {} needs a name or a generateName", model::info(draft.object->kind).name));
  }
  draft.object->name = Symbol(draft.generate_name + name_suffix(++generated_names_));
}

void ControlPlane::ensure_namespace(const Symbol& ns) {
  if (ns.empty() || exists({model::Kind::Namespace, {}, ns})) return;
  auto object = std::make_shared<model::Namespace>();
  object->name = ns;
  admission_.reset();
  controllers::admit_object(*object, controllers::Arrival::state, cluster().objects());
  cluster().put(std::move(object));  // It has no pods yet, so it helps nobody.
}

bool ControlPlane::exists(const ObjectKey& key) const {
  const engine::Cluster& state = scheduler_.cluster();
  if (key.kind == model::Kind::Pod) return state.find_pod(key.ns, key.name) != nullptr;
  if (key.kind == model::Kind::Node) return state.find_node(key.name) != nullptr;
  return state.objects().find(key.kind, key.ns, key.name) != nullptr;
}

bool ControlPlane::attempt_next(Duration now, Collector* collector) {
  const std::optional<engine::PodId> id = queue_.pop(now);
  if (!id) return false;
  const engine::PodRecord& record = cluster().pod(*id);
  const engine::NodeRecord* nominated = record.nominated;

  const WallClock::time_point began = WallClock::now();
  const std::vector<engine::Decision> decisions = scheduler_.place(
      {&*id, 1}, {.preemption = engine::Preemption::nominate, .retry = false, .sort = false});
  const engine::Decision& decision = decisions.front();
  if (collector != nullptr) collector->record(*record.pod, result_of(decision), began, WallClock::now(), now);

  if (nominated != nullptr && nominated != record.node && nominated != record.nominated)
    hints_.nomination_dropped();
  if (decision.has_node()) {
    queue_.remove(*id);
    roster_.update(record, Roster::Stage::scheduled);
    hints_.pod_changed(nullptr, record.pod.get());
  } else {
    handle_failure(record, decision, now);
  }
  return true;
}

std::string ControlPlane::diagnose(const engine::PodRecord& pod) {
  if (!pod.is_waiting()) return "it is being deleted";
  if (!scheduler_.handles(pod.pod->spec->scheduler_name)) return "no profile has its schedulerName";
  const engine::Decision decision =
      scheduler_.place({&pod.id, 1}, {.preemption = engine::Preemption::report, .retry = false}).front();
  if (decision.has_node()) return "it fits, but other pods kept the scheduler busy";
  return decision.details ? decision.details->message : "it has no node";
}

void ControlPlane::store(const std::shared_ptr<model::Object>& object) {
  controllers::admit_object(*object, controllers::Arrival::state, cluster().objects());
  if (object->kind != model::Kind::Node) {
    admission_.reset();
    cluster().put(object);
    return hints_.object_changed(object->kind);
  }
  const engine::NodeRecord* record = cluster().find_node(object->name);
  if (record == nullptr && cluster().node_count() >= kube::Limits{}.nodes) {
    throw WorkloadFailure("the cluster has more than 1,000,000 nodes");
  }
  const model::NodeRef before = record == nullptr ? nullptr : record->node;
  const model::NodeRef after = std::static_pointer_cast<model::Node>(object);
  cluster().put_node(after);
  hints_.node_changed(before.get(), after.get());
}

void ControlPlane::admit(model::Pod& pod) {
  if (!admission_) admission_.emplace(cluster().objects());
  // As a pod of the state, it keeps the priority that it states.
  if (const controllers::Rejection rejection = admission_->admit(pod, controllers::Arrival::state)) {
    throw WorkloadFailure(kube::describe(pod) + ": " + *rejection);
  }
}

void ControlPlane::create_pod(std::shared_ptr<model::Pod> pod, Lingering lingering) {
  if (cluster().pod_count() >= kube::Limits{}.pods)
    throw WorkloadFailure("the cluster has more than 10,000,000 pods");
  admit(*pod);
  const engine::PodRecord& record = cluster().pod(cluster().put_pod(std::move(pod)));
  if (record.node != nullptr) {
    roster_.add(record, lingering, Roster::Stage::scheduled);
    return hints_.pod_changed(nullptr, record.pod.get());
  }
  // A gated pod has a PodScheduled condition from the start.
  const bool gated = !record.pod->spec->scheduling_gates.empty();
  roster_.add(record, lingering, gated ? Roster::Stage::attempted : Roster::Stage::created);
  if (belongs_in_queue(record)) queue_.add(record);
}

const engine::PodRecord& ControlPlane::existing_pod(const Symbol& ns, const Symbol& name) const {
  const engine::PodRecord* record = scheduler_.cluster().find_pod(ns, name);
  if (record == nullptr)
    throw WorkloadFailure(fmt::format("Pod {}/{} does not exist", ns.view(), name.view()));
  return *record;
}

// The engine keeps a pod's record and id when a new version replaces it.
void ControlPlane::replace_pod(const engine::PodRecord& record, std::shared_ptr<model::Pod> next) {
  const model::PodRef before = record.pod;
  const bool was_queued = belongs_in_queue(record);
  next->node_name = record.node != nullptr ? record.node->name : Symbol();
  next->status.nominated_node_name = record.nominated != nullptr ? record.nominated->name : Symbol();
  cluster().put_pod(std::move(next));
  roster_.update(record);

  if (record.node != nullptr) {
    hints_.pod_changed(before.get(), record.pod.get());
  } else if (!belongs_in_queue(record)) {
    queue_.remove(record.id);
  } else if (was_queued) {
    queue_.wake(record.id);
  } else {
    queue_.add(record);
  }
}

void ControlPlane::remove_pod(const engine::PodRecord& record, Grace grace, bool preempted) {
  const Lingering lingering = roster_.lingering(record.id);
  const bool is_bound = record.node != nullptr;
  if (lingering.finalizers || (is_bound && lingering.grace_period && grace == Grace::as_specified)) {
    auto next = std::make_shared<model::Pod>(*record.pod);
    next->terminating = true;
    next->status.preempted_by_scheduler |= preempted;
    return replace_pod(record, std::move(next));
  }
  const model::PodRef before = record.pod;
  const bool was_nominated = record.nominated != nullptr;
  queue_.remove(record.id);
  roster_.remove(record);
  cluster().remove_pod(record.id);
  if (is_bound) hints_.pod_changed(before.get(), nullptr);
  if (was_nominated) hints_.nomination_dropped();
}

bool ControlPlane::belongs_in_queue(const engine::PodRecord& record) const {
  const model::PodSpec& spec = *record.pod->spec;
  return record.is_waiting() && spec.scheduling_gates.empty() && scheduler_.handles(spec.scheduler_name);
}

void ControlPlane::handle_failure(const engine::PodRecord& record, const engine::Decision& decision,
                                  Duration now) {
  if (decision.status == engine::Status::unknown) {
    throw NotModelled(kube::describe(*record.pod) + ": " + decision.details->message);
  }
  roster_.update(record, Roster::Stage::attempted);
  queue_.park(record.id, hints_.interest_of(*record.pod), now);
  if (!decision.details) return;
  if (decision.details->is_error) queue_.wake(record.id);
  for (const model::PodRef& victim : decision.details->victims) {
    remove_pod(existing_pod(victim->ns, victim->name), Grace::as_specified, true);
  }
}

}  // namespace stowage::perf
