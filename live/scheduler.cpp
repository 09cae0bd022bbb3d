#include "live/scheduler.h"

#include <algorithm>
#include <functional>

#include "api/session/access.h"
#include "kube/client/paths.h"
#include "live/observe/log.h"

namespace stowage::live {
namespace {

using State = QueuedPod::State;

// A new pod that comes during a batch waits for its end, so a backlog that was woken is tried in slices.
constexpr std::size_t kMostRetriesInBatch = 128;
// Extenders are called from the loop's thread, and answers and events must not wait long for them.
constexpr std::chrono::milliseconds kLongestBatchWithExtenders{200};

// Limits on conditions and events in flight. Each slows the API server's answer to a binding.
constexpr std::size_t kMostEventsInFlight = 32;
constexpr std::size_t kMostStatusesInFlight = 8;
constexpr std::size_t kMostReportsBesideBindings = 4;
constexpr std::size_t kMostReportsWhileBindingsWait = 1;

bool concerns_volume_binding(model::Kind kind, const Record* after) {
  return kind == model::Kind::PersistentVolume || kind == model::Kind::PersistentVolumeClaim ||
         (kind == model::Kind::Node && after == nullptr);
}

}  // namespace

Scheduler::Scheduler(const Settings& settings, kube::ApiClient& client, Metrics& metrics,
                     const Elector& elector)
    : queue_(settings.configuration.pod_initial_backoff, settings.configuration.pod_max_backoff),
      waker_(queue_, settings.configuration),
      mirror_(settings.cluster_options, *this, waker_),
      parts_{settings, client, metrics, mirror_, pending_, Fence{&elector}},
      binder_(parts_, std::bind_front(&Scheduler::forget, this),
              std::bind_front(&Scheduler::binding_failed, this)),
      volumes_(
          parts_, [this](const QueuedPod& pod) { binder_.bind(pod); },
          std::bind_front(&Scheduler::forget, this)),
      devices_(parts_, std::bind_front(&Scheduler::start_binding, this),
               std::bind_front(&Scheduler::forget, this), std::bind_front(&Scheduler::binding_failed, this)) {
}

// ---- What the watches tell

void Scheduler::object_changed(model::Kind kind, const Record* before, const Record* after,
                               kube::Value object) {
  storage_changed_ |= concerns_volume_binding(kind, after);
  if (kind == model::Kind::ResourceClaim)
    devices_.claims().claim_changed((after != nullptr ? after : before)->uid);
  if (kind != model::Kind::Pod) return;

  if (after != nullptr && !after->node.empty()) ++pods_on_nodes_;
  if (before != nullptr && !before->node.empty()) --pods_on_nodes_;
  if (after != nullptr && waits_for(object, parts_.settings.scheduler_name))
    return pod_waits(object, before != nullptr && before->digest != after->digest);
  if (before == nullptr) return;
  if (!before->node.empty()) {
    if (after == nullptr) pod_left(before->node);
  } else if (QueuedPod* pod = pending_.find(before->uid.str())) {
    pod_stopped_waiting(*pod, after);
  }
}

void Scheduler::kind_listed(model::Kind kind, Clock::time_point asked_at) {
  parts_.metrics.list_arrived(kube::resource_name(kind));
  if (kind != model::Kind::Pod) return;
  evictor_.pods_listed(asked_at);
  // The list lacks a binding that the server had accepted. Etcd was restored, and no watch will ever show it.
  for (QueuedPod* pod : pending_.all()) {
    if (pod->state == State::assumed && pod->binding_accepted < asked_at) forget(*pod, {});
  }
}

void Scheduler::pod_waits(kube::Value object, bool edited) {
  QueuedPod& pod = pending_.put(read_pod_facts(object, parts_.settings), edited);
  if (pod.state == State::assumed) return statuses_.pod_changed(pod);
  has_new_gang_ |= pod.attempts == 0 && !pod.facts.gang.empty();
  if (statuses_.is_behind(pod.uid())) {
    if (pod.nominated_node != pod.facts.nominated_node) overwritten_.insert(pod.uid());
    statuses_.pod_changed(pod);
  } else if (pod.nominated_node != pod.facts.nominated_node) {
    pending_.nominate(pod, pod.facts.nominated_node);
  }
}

void Scheduler::pod_stopped_waiting(QueuedPod& pod, const Record* after) {
  const bool is_bound_as_assumed =
      pod.state == State::assumed && after != nullptr && after->node == std::string_view(pod.node);
  if (is_bound_as_assumed) {
    const Clock::time_point now = Clock::now();
    parts_.metrics.attempt_ended(Metrics::Result::scheduled, now - pod.last_attempt);
    parts_.metrics.pod_scheduled(pod.attempts, now - pod.first_attempt);
    events_.scheduled(pod.facts.pod, pod.node);
    if (is_verbose())
      log(Level::debug, "bound a pod",
          JsonWriter().add("pod", pod.facts.pod.full_name()).add("node", pod.node));
  }

  const std::string uid = pod.uid();
  const bool was_assumed = pod.state == State::assumed;
  pending_.remove(pod);
  binder_.drop(uid);
  statuses_.drop(uid);
  events_.forget(uid);
  devices_.conclude(uid, after != nullptr && !after->node.empty());
  devices_.recall(uid);
  if (!was_assumed || is_bound_as_assumed) return;
  volumes_.recall(uid);
  mirror_.forget(uid);  // The engine keeps the room of one that is being deleted without a node.
}

// A preemptor waits for its victims to leave its nominated node. When one does, it skips its backoff.
void Scheduler::pod_left(const model::Symbol& node) {
  for (QueuedPod* pod : pending_.nominees()) {
    const bool is_waiting = pod->state == State::unschedulable || pod->state == State::backoff;
    if (is_waiting && node == std::string_view(pod->nominated_node)) pending_.move(*pod, State::active);
  }
}

// ---- Deciding

void Scheduler::begin_term(Elector::Term term) {
  parts_.fence.term = term;
  binder_.clear();
  devices_.clear();
  volumes_.recall_all();
  evictor_.clear();
  statuses_.clear();
  for (QueuedPod* pod : pending_.all()) {
    if (pod->state == State::assumed) forget(*pod, {});
    pending_.move(*pod, State::active);
    if (pod->nominated_node != pod->facts.nominated_node) overwritten_.insert(pod->uid());
    pending_.nominate(*pod, pod->facts.nominated_node);
  }
}

void Scheduler::retry_all() {
  queue_.wake_if([](const controllers::QueueEntry&) { return true; });
}

std::vector<QueuedPod*> Scheduler::take_batch() {
  if (queue_.count(State::unschedulable) > 0) mirror_.cluster();  // The updates that it holds may wake pods.
  evictor_.advance();
  const Clock::time_point now = Clock::now();
  auto [batch, has_more] = pending_.next_batch(now, kMostRetriesInBatch);
  if (has_more) parts_.loop().wake();
  if (batch.empty()) return {};

  mirror_.cluster();
  std::erase_if(batch, [&](QueuedPod* pod) {
    const std::string* problem = mirror_.why_unreadable(pod->uid());
    if (problem == nullptr) return false;
    pending_.begin_attempt(*pod, now);
    pending_.move(*pod, State::unschedulable);
    fail(*pod, Metrics::Result::error, "Unsupported", *problem);
    return true;
  });
  return std::move(batch);
}

void Scheduler::restore_nominations() {
  for (const std::string& uid : std::exchange(overwritten_, {})) {
    const QueuedPod* pod = pending_.find(uid);
    if (pod == nullptr || pod->state == State::assumed || mirror_.why_unreadable(uid) != nullptr) continue;
    const bool has_node = mirror_.find_node(pod->nominated_node) != nullptr;
    mirror_.cluster().nominate(uid, has_node ? pod->nominated_node : "");
  }
}

void Scheduler::decide() {
  const std::vector<QueuedPod*> batch = take_batch();
  if (batch.empty()) return;
  restore_nominations();
  std::vector<std::string> uids(batch.size());
  std::ranges::transform(batch, uids.begin(), &QueuedPod::uid);

  const Clock::time_point start = Clock::now();
  PlaceOptions options{.preemption = Preemption::nominate};
  if (!parts_.settings.configuration.extenders.empty()) {
    options.control.deadline = start + kLongestBatchWithExtenders;
    parts_.loop().wake();  // For the pods that it leaves untried.
  }
  const Placements rows = mirror_.cluster().place(uids, options);
  parts_.metrics.batch_decided(rows.size() - rows.count(Status::untried) - rows.count(Status::gated),
                               Clock::now() - start);

  const std::vector<engine::Decision>& decisions = api::Access::data(rows).decisions;
  Groups gangs;
  std::vector<std::size_t> preemptors;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const Placement row = rows[i];
    if (row.status == Status::gated) pending_.move(*batch[i], State::gated);
    if (row.status == Status::gated || row.status == Status::untried) continue;
    pending_.begin_attempt(*batch[i], start);
    if (row.status == Status::placed) {
      accept(*batch[i], decisions[i], gangs);
    } else {
      refuse(*batch[i], row);
      free_idle_claims(*batch[i], decisions[i]);
      if (!row.victims.empty()) preemptors.push_back(i);
    }
  }
  for (auto& [gang, members] : gangs) start_writing(std::move(members));
  follow_nominations();
  // Only now are the pods that failed in this batch parked, where the freed room can wake them too.
  for (const auto& [uid, node] : std::exchange(dropped_nominations_, {}))
    waker_.nomination_dropped(mirror_.cluster(), uid, node);
  for (const std::size_t i : preemptors) preempt(*batch[i], rows[i]);
}

void Scheduler::accept(QueuedPod& pod, const engine::Decision& decision, Groups& gangs) {
  pod.node = decision.node.str();
  if (pod.nominated_node == pod.node) pending_.nominate(pod, {});
  set_nomination(pod, {});
  pending_.move(pod, State::assumed);
  statuses_.drop(pod.uid());
  if (pod.facts.gang.empty() && !decision.details && !volumes_.is_needed_by(pod)) return binder_.bind(pod);
  // A pod outside any gang is a group of its own. No gang's key is a UID, as each holds a slash.
  gangs[pod.facts.gang.empty() ? pod.uid() : pod.facts.gang].push_back(
      placed_pod(pod.facts.pod, decision, parts_.settings.configuration.release, mirror_.cluster()));
}

void Scheduler::free_idle_claims(const QueuedPod& pod, const engine::Decision& decision) {
  if (!decision.details) return;
  for (const auto& [before, after] : decision.details->changed_by_post_filter) {
    if (before && before->kind == model::Kind::ResourceClaim)
      devices_.claims().deallocate(static_cast<const model::ResourceClaim&>(*before), pod.uid());
  }
}

// Devices are written first, then volumes, and then the bindings.
void Scheduler::start_writing(std::vector<PlacedPod> group) {
  const auto unsupported =
      std::ranges::find_if(group, [](const PlacedPod& each) { return !each.unsupported.empty(); });
  if (unsupported == group.end()) return devices_.start(std::move(group));
  for (const PlacedPod& member : group) {
    QueuedPod& pod = *pending_.find(member.pod.uid);
    forget(pod, {});
    pending_.move(pod, State::unschedulable);
    fail(pod, Metrics::Result::error, "Unsupported", unsupported->unsupported);
  }
}

void Scheduler::start_binding(const std::vector<PlacedPod>& group) {
  if (std::ranges::any_of(
          group, [&](const auto& each) { return volumes_.is_needed_by(*pending_.find(each.pod.uid)); }))
    return volumes_.start(group);
  for (const PlacedPod& member : group) binder_.bind(*pending_.find(member.pod.uid));
}

void Scheduler::refuse(QueuedPod& pod, const Placement& row) {
  if (!row.nominated_node.empty()) set_nomination(pod, std::string(row.nominated_node));
  if (row.is_error) {
    pending_.move(pod, State::backoff);
    return fail(pod, Metrics::Result::error, "SchedulerError", row.message);
  }
  waker_.park(mirror_.cluster(), pod, pod.uid());
  // Not Unschedulable, or an autoscaler would add nodes that cannot help.
  if (row.status != Status::unschedulable)
    return fail(pod, Metrics::Result::error, "Unsupported", row.message);
  parts_.metrics.preemption_tried(row.victims.size());
  fail(pod, Metrics::Result::unschedulable, "Unschedulable", row.message);
}

// The engine drops the nomination of a pod that finds no victims, or whose room a more important pod takes.
void Scheduler::follow_nominations() {
  for (QueuedPod* pod : pending_.nominees()) {
    const std::optional<PodInfo> info = mirror_.cluster().find_pod(pod->uid());
    if (!info || info->nominated_node == pod->nominated_node) continue;
    set_nomination(*pod, info->nominated_node);
    statuses_.want_nomination(*pod);
  }
}

void Scheduler::set_nomination(QueuedPod& pod, const std::string& node) {
  if (!pod.nominated_node.empty() && pod.nominated_node != node)
    dropped_nominations_.emplace_back(pod.uid(), pod.nominated_node);
  pending_.nominate(pod, node);
}

void Scheduler::preempt(QueuedPod& pod, const Placement& row) {
  std::vector<PodReference> victims;
  for (const PodName& victim : row.victims) {
    // One whose binding was never sent only goes back to the queue.
    const std::string uid(victim.uid);
    const QueuedPod* queued = pending_.find(uid);
    if (queued != nullptr && (queued->state != State::assumed || binder_.recall(uid) ||
                              volumes_.recall(uid) || devices_.recall(uid)))
      continue;
    victims.push_back({std::string(victim.ns), std::string(victim.name), uid});
  }
  evictor_.evict(pod, victims);
}

void Scheduler::fail(QueuedPod& pod, Metrics::Result result, std::string reason, std::string_view message) {
  parts_.metrics.attempt_ended(result, Clock::now() - pod.last_attempt);
  if (reason == "SchedulerError") {
    events_.errored(pod.facts.pod, std::string(message));
  } else {
    events_.unschedulable(pod.facts.pod, std::string(message));
  }
  if (result == Metrics::Result::error || is_verbose()) {
    log(result == Metrics::Result::error ? Level::warning : Level::debug, "cannot schedule a pod",
        JsonWriter().add("pod", pod.facts.pod.full_name()).add("reason", reason).add("message", message));
  }
  statuses_.want(pod, {std::move(reason), std::string(message)});
}

// The pod stays assumed. Only the API server's own words go into its condition: without them the binding has
// often gone through, and a patch would only compete with it.
void Scheduler::binding_failed(QueuedPod& pod, const std::string& message, bool is_explained) {
  parts_.metrics.attempt_ended(Metrics::Result::error, Clock::now() - pod.last_attempt);
  events_.errored(pod.facts.pod, message);
  if (is_explained) statuses_.want(pod, {"SchedulerError", message});
}

void Scheduler::forget(QueuedPod& pod, const std::string& message) {
  devices_.conclude(pod.uid(), false);
  mirror_.forget(pod.uid());
  pod.node.clear();
  pending_.move(pod, message.empty() ? State::active : State::backoff);
  if (!message.empty()) fail(pod, Metrics::Result::error, "SchedulerError", message);
}

// ---- Carrying out

void Scheduler::carry_out(bool has_every_list) {
  if (!parts_.fence()) {
    // They would be stale by the time we lead again.
    binder_.recall_if([](const QueuedPod&) { return true; });
  } else if (has_every_list) {
    devices_.claims().send();
    volumes_.advance(std::exchange(storage_changed_, false));
    binder_.send();
  }
  send_reports();
  parts_.metrics.set_sizes(pending_.counts(), mirror_.count(model::Kind::Node), pods_on_nodes_,
                           events_.unwritten());
}

// Bindings go first, then conditions, then events, and last whatever only repeats an earlier report.
void Scheduler::send_reports() {
  const std::size_t most = binder_.has_backlog()         ? kMostReportsWhileBindingsWait
                           : binder_.has_any_in_flight() ? kMostReportsBesideBindings
                                                         : kMostEventsInFlight;
  if (parts_.fence()) statuses_.send(std::min(most, kMostStatusesInFlight));
  events_.send(statuses_.is_idle() ? most : kMostReportsWhileBindingsWait);
  if (binder_.has_backlog()) return;
  if (parts_.fence()) statuses_.send_repeat();
  events_.send_repeat();
}

void Scheduler::wind_down() {
  devices_.recall_all();
  volumes_.recall_all();
  binder_.recall_if([](const QueuedPod& pod) { return pod.facts.gang.empty(); });
}

bool Scheduler::is_idle() const {
  return pending_.counts().assumed == 0 && statuses_.is_idle() && events_.unwritten() == 0;
}

bool Scheduler::has_backlog() const {
  return binder_.has_backlog() || events_.unwritten() > kMostEventsInFlight;
}

}  // namespace stowage::live
