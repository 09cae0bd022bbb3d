#include "perf/scheduler_perf/control_plane.h"

#include <fmt/core.h>

#include <random>

#include "kube/input/limits.h"
#include "model/policy.h"
#include "perf/scheduler_perf/device_ops.h"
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
    : configuration_(configuration),
      registry_(plugins::built_in(configuration.release)),
      scheduler_(configuration, registry_, std::move(options)),
      queue_(configuration.pod_initial_backoff, configuration.pod_max_backoff),
      hints_(queue_, configuration_, cluster()) {}

ControlPlane::QueuedPod& ControlPlane::queued(const engine::PodRecord& record) {
  if (engine::raw(record.id) >= queued_.size()) queued_.resize(engine::raw(record.id) + 1);
  QueuedPod& pod = queued_[engine::raw(record.id)];
  pod.record = &record;
  return pod;
}

std::optional<ObjectKey> ControlPlane::create(Draft draft, const Symbol& ns) {
  // Upstream's API server runs without the Priority plugin, so a PriorityClass has no effect.
  if (!draft.object || draft.object->kind == model::Kind::PriorityClass) return std::nullopt;
  name(draft);
  const ObjectKey key = put_in_namespace(*draft.object, ns);
  if (exists(key)) throw WorkloadFailure(kube::describe(*draft.object) + " already exists");
  if (key.kind == model::Kind::Pod) {
    create_pod(as_pod(std::move(draft.object)), draft.deletion_delays);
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
    hints_.node_leaving(key.name);
    cluster().remove_node(key.name);
  } else {
    admission_.reset();
    if (cluster().remove(key.kind, key.ns, key.name)) hints_.object_changed(key.kind, key.ns, key.name);
  }
}

void ControlPlane::allocate_claims(const Symbol& ns) {
  std::vector<model::ResourceClaim> open_claims;
  cluster().objects().for_each_in<model::ResourceClaim>(ns, [&](const model::ResourceClaim& claim) {
    if (!claim.allocation) open_claims.push_back(claim);
  });
  std::mt19937_64 random;  // With its default seed, so that runs repeat.
  for (const model::ResourceClaim& claim : open_claims) {
    const model::ResourceClaimRef allocated =
        allocated_for_nobody(scheduler_, claim, configuration_.profiles.front().scheduler_name, random());
    if (!allocated) throw WorkloadFailure(kube::describe(claim) + ": no node has devices for it");
    cluster().put(allocated);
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
  const auto& due = queue_.due(controllers::QueueTime(now));
  if (due.empty()) return false;
  QueuedPod& next = static_cast<QueuedPod&>(*due.begin()->second);
  const engine::PodRecord& record = *next.record;
  const Symbol nominated = record.nominated != nullptr ? record.nominated->name : Symbol();

  const WallClock::time_point began = WallClock::now();
  const std::vector<engine::Decision> decisions = scheduler_.place(
      {&record.id, 1}, {.preemption = engine::Preemption::nominate, .retry = false, .sort = false});
  const engine::Decision& decision = decisions.front();
  if (collector != nullptr) collector->record(*record.pod, result_of(decision), began, WallClock::now(), now);

  const engine::NodeRecord* holds_room_on = decision.has_node() ? record.node : record.nominated;
  if (!nominated.empty() && (holds_room_on == nullptr || holds_room_on->name != nominated))
    hints_.nomination_dropped(*record.pod, nominated);
  if (decision.has_node()) {
    queue_.remove(next);
    pods_.update(record, PodsByNamespace::Stage::scheduled);
    hints_.pod_changed(nullptr, record.pod.get(), record.node->name);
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
    return hints_.object_changed(object->kind, object->ns, object->name);
  }
  const engine::NodeRecord* record = cluster().find_node(object->name);
  if (record == nullptr && cluster().node_count() >= kube::Limits{}.nodes) {
    throw WorkloadFailure("the cluster has more than 1,000,000 nodes");
  }
  const model::NodeRef before = record == nullptr ? nullptr : record->node;
  const model::NodeRef after = std::static_pointer_cast<model::Node>(object);
  cluster().put_node(after);
  hints_.node_changed(before.get(), after->name);
}

void ControlPlane::admit(model::Pod& pod) {
  if (!admission_) admission_.emplace(cluster().objects(), controllers::AdmissionPlugins());
  // As a pod of the state, it keeps the priority that it states.
  if (const controllers::Rejection rejection = admission_->admit(pod, controllers::Arrival::state)) {
    throw WorkloadFailure(kube::describe(pod) + ": " + *rejection);
  }
}

void ControlPlane::create_pod(std::shared_ptr<model::Pod> pod, DeletionDelays deletion_delays) {
  if (cluster().pod_count() >= kube::Limits{}.pods)
    throw WorkloadFailure("the cluster has more than 10,000,000 pods");
  admit(*pod);
  const engine::PodRecord& record = cluster().pod(cluster().put_pod(std::move(pod)));
  if (record.node != nullptr) {
    pods_.add(record, deletion_delays, PodsByNamespace::Stage::scheduled);
    return hints_.pod_changed(nullptr, record.pod.get(), record.node->name);
  }
  // A gated pod has a PodScheduled condition from the start.
  const bool gated = !record.pod->spec->scheduling_gates.empty();
  pods_.add(record, deletion_delays,
            gated ? PodsByNamespace::Stage::attempted : PodsByNamespace::Stage::created);
  if (belongs_in_queue(record)) queue_.add(queued(record), record.priority);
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
  pods_.update(record);

  if (record.node != nullptr) {
    hints_.pod_changed(before.get(), record.pod.get(), record.node->name);
  } else if (!belongs_in_queue(record)) {
    queue_.remove(queued(record));
  } else if (was_queued) {
    queue_.wake(queued(record));
  } else {
    queue_.add(queued(record), record.priority);
  }
}

void ControlPlane::remove_pod(const engine::PodRecord& record, Grace grace, bool preempted) {
  const DeletionDelays deletion_delays = pods_.deletion_delays(record.id);
  const bool is_bound = record.node != nullptr;
  if (deletion_delays.finalizers ||
      (is_bound && deletion_delays.grace_period && grace == Grace::as_specified)) {
    auto next = std::make_shared<model::Pod>(*record.pod);
    next->terminating = true;
    next->status.preempted_by_scheduler |= preempted;
    return replace_pod(record, std::move(next));
  }
  const model::PodRef before = record.pod;
  const engine::NodeRecord* holds_room_on = is_bound ? record.node : record.nominated;
  const Symbol node = holds_room_on != nullptr ? holds_room_on->name : Symbol();
  queue_.remove(queued(record));
  pods_.remove(record);
  cluster().remove_pod(record.id);
  if (!node.empty()) hints_.pod_changed(before.get(), nullptr, node);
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
  pods_.update(record, PodsByNamespace::Stage::attempted);
  queue_.count_attempt(queued(record), controllers::QueueTime(now));
  hints_.park(queued(record), record);
  if (!decision.details) return;
  if (decision.details->is_error) queue_.wake(queued(record));
  for (const model::PodRef& victim : decision.details->victims) {
    remove_pod(existing_pod(victim->ns, victim->name), Grace::as_specified, true);
  }
}

}  // namespace stowage::perf
