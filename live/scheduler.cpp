#include "live/scheduler.h"

#include <algorithm>

#include "kube/client/paths.h"
#include "live/observe/log.h"

namespace stowage::live {
namespace {

using State = QueuedPod::State;

// As upstream, in case a change that helps a pod was not seen as one.
constexpr std::chrono::minutes kLongestUnschedulable{5};
// Extenders are called from the loop's thread, and answers and events must not wait long for them.
constexpr std::chrono::milliseconds kLongestBatchWithExtenders{200};

constexpr std::size_t kMostReportsInFlight = 32;
constexpr std::size_t kMostReportsBesideBindings = 1;

}  // namespace

Scheduler::Scheduler(const Settings& settings, kube::ApiClient& client, Metrics& metrics,
                     const Elector& elector)
    : mirror_(settings.cluster_options, *this),
      queue_(settings.configuration.pod_initial_backoff, settings.configuration.pod_max_backoff),
      context_{settings, client, metrics, mirror_, queue_, Fence{&elector}},
      binder_(context_, [this](QueuedPod& pod, const std::string& message) { forget(pod, message); }),
      volumes_(
          context_, [this](const QueuedPod& pod) { binder_.bind(pod); },
          [this](QueuedPod& pod, const std::string& message) { forget(pod, message); }) {}

// ---- What the watches tell

void Scheduler::object_changed(model::Kind kind, const Record* before, const Record* after,
                               kube::Value object) {
  const Changes changes = changes_between(kind, before, after);
  changes_ |= changes;
  storage_changed_ |= (changes & kStorageChanged) != 0 || (kind == model::Kind::Node && after == nullptr);
  if (kind != model::Kind::Pod) return;

  if (after != nullptr && !after->node.empty()) ++pods_on_nodes_;
  if (before != nullptr && !before->node.empty()) --pods_on_nodes_;
  if (after != nullptr && waits_for(object, context_.settings.scheduler_name))
    return pod_waits(object, before != nullptr && before->digest != after->digest);
  if (before == nullptr) return;
  if (!before->node.empty()) {
    if (after == nullptr) pod_left(before->node);
  } else if (QueuedPod* pod = queue_.find(before->uid.str())) {
    pod_stopped_waiting(*pod, after);
  }
}

void Scheduler::kind_listed(model::Kind kind) { context_.metrics.list_arrived(kube::resource_name(kind)); }

void Scheduler::pod_waits(kube::Value object, bool edited) {
  QueuedPod& pod = queue_.put(read_pod_facts(object, context_.settings), edited);
  if (pod.state == State::assumed) return;
  has_new_gang_ |= pod.attempts == 0 && !pod.facts.gang.empty();
  if (statuses_.is_behind(pod.uid())) {
    if (pod.nominated_node != pod.facts.nominated_node) overwritten_.insert(pod.uid());
    statuses_.pod_changed(pod);
  } else if (pod.nominated_node != pod.facts.nominated_node) {
    if (!pod.nominated_node.empty()) changes_ |= kRoomChanged;
    queue_.nominate(pod, pod.facts.nominated_node);
  }
}

void Scheduler::pod_stopped_waiting(QueuedPod& pod, const Record* after) {
  const bool is_bound_as_assumed =
      pod.state == State::assumed && after != nullptr && after->node == std::string_view(pod.node);
  if (is_bound_as_assumed) {
    const Clock::time_point now = Clock::now();
    context_.metrics.attempt_ended(Metrics::Result::scheduled, now - pod.last_attempt);
    context_.metrics.pod_scheduled(pod.attempts, now - pod.first_attempt);
    events_.scheduled(pod.facts.pod, pod.node);
    if (is_verbose())
      log(Level::debug, "bound a pod",
          JsonWriter().add("pod", pod.facts.pod.full_name()).add("node", pod.node));
  } else if (pod.state == State::assumed || !pod.nominated_node.empty()) {
    changes_ |= kRoomChanged;
  }

  const std::string uid = pod.uid();
  const bool was_assumed = pod.state == State::assumed;
  queue_.remove(pod);
  binder_.drop(uid);
  statuses_.drop(uid);
  events_.forget(uid);
  if (!was_assumed || is_bound_as_assumed) return;
  volumes_.recall(uid);
  mirror_.cluster().forget(uid);  // The engine keeps the room of one that is being deleted without a node.
}

// A preemptor has waited for just this, so it need not wait out its backoff too.
void Scheduler::pod_left(const model::Symbol& node) {
  for (QueuedPod* pod : queue_.nominees()) {
    const bool is_resting = pod->state == State::unschedulable || pod->state == State::backoff;
    if (is_resting && node == std::string_view(pod->nominated_node)) queue_.move(*pod, State::active);
  }
}

// ---- Deciding

void Scheduler::begin_term(Elector::Term term) {
  context_.fence.term = term;
  binder_.clear();
  volumes_.recall_all();
  evictor_.clear();
  statuses_.clear();
  for (QueuedPod* pod : queue_.all()) {
    if (pod->state == State::assumed) forget(*pod, {});
    queue_.move(*pod, State::active);
    if (pod->nominated_node != pod->facts.nominated_node) overwritten_.insert(pod->uid());
    queue_.nominate(*pod, pod->facts.nominated_node);
  }
}

std::vector<QueuedPod*> Scheduler::take_batch() {
  const Clock::time_point now = Clock::now();
  if (now >= next_flush_) {
    changes_ = kEveryChange;
    next_flush_ = now + kLongestUnschedulable;
  }
  queue_.wake(std::exchange(changes_, 0));
  evictor_.advance();
  std::vector<QueuedPod*> batch = queue_.due(now);
  if (batch.empty()) return batch;

  mirror_.cluster();
  std::erase_if(batch, [&](QueuedPod* pod) {
    const std::string* problem = mirror_.why_unreadable(pod->uid());
    if (problem == nullptr) return false;
    queue_.begin_attempt(*pod, now);
    queue_.move(*pod, State::unschedulable);
    fail(*pod, Metrics::Result::error, "Unsupported", *problem);
    return true;
  });
  return batch;
}

void Scheduler::restore_nominations() {
  for (const std::string& uid : std::exchange(overwritten_, {})) {
    const QueuedPod* pod = queue_.find(uid);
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
  if (!context_.settings.configuration.extenders.empty()) {
    options.control.deadline = start + kLongestBatchWithExtenders;
    context_.loop().wake();  // For the pods that it leaves untried.
  }
  const Placements rows = mirror_.cluster().place(uids, options);
  context_.metrics.batch_decided(rows.size() - rows.count(Status::untried) - rows.count(Status::gated),
                                 Clock::now() - start);

  Groups gangs;
  std::vector<std::size_t> preemptors;
  for (std::size_t i = 0; i < batch.size(); ++i) {
    const Placement row = rows[i];
    if (row.status == Status::gated) queue_.move(*batch[i], State::gated);
    if (row.status == Status::gated || row.status == Status::untried) continue;
    queue_.begin_attempt(*batch[i], start);
    if (row.status == Status::placed) {
      accept(*batch[i], row, gangs);
    } else {
      refuse(*batch[i], row);
      if (!row.victims.empty()) preemptors.push_back(i);
    }
  }
  for (const auto& [gang, members] : gangs) start_binding(members);
  follow_nominations();
  for (const std::size_t i : preemptors) preempt(*batch[i], rows[i]);
}

void Scheduler::accept(QueuedPod& pod, const Placement& row, Groups& gangs) {
  pod.node = row.node;
  if (pod.nominated_node == pod.node) queue_.nominate(pod, {});
  set_nomination(pod, {});
  queue_.move(pod, State::assumed);
  statuses_.drop(pod.uid());
  if (pod.facts.gang.empty() && !volumes_.is_needed_by(pod)) return binder_.bind(pod);

  VolumeBinder::Member member{.pod = pod.facts.pod};
  for (const Placement::Reservation& each : row.reservations)
    member.reservations.emplace_back(each.claim, each.volume);
  if (pod.facts.gang.empty()) return start_binding({std::move(member)});
  gangs[pod.facts.gang].push_back(std::move(member));
}

void Scheduler::start_binding(const std::vector<VolumeBinder::Member>& group) {
  if (std::ranges::any_of(
          group, [&](const auto& each) { return volumes_.is_needed_by(*queue_.find(each.pod.uid)); }))
    return volumes_.start(group);
  for (const VolumeBinder::Member& member : group) binder_.bind(*queue_.find(member.pod.uid));
}

void Scheduler::refuse(QueuedPod& pod, const Placement& row) {
  if (!row.nominated_node.empty()) set_nomination(pod, std::string(row.nominated_node));
  queue_.move(pod, row.is_error ? State::backoff : State::unschedulable);
  if (row.is_error) return fail(pod, Metrics::Result::error, "SchedulerError", row.message);
  // Not Unschedulable, or an autoscaler would add nodes that cannot help.
  if (row.status != Status::unschedulable)
    return fail(pod, Metrics::Result::error, "Unsupported", row.message);
  context_.metrics.preemption_tried(row.victims.size());
  fail(pod, Metrics::Result::unschedulable, "Unschedulable", row.message);
}

// The engine drops the nomination of a pod that finds no victims, or whose room a more important pod takes.
void Scheduler::follow_nominations() {
  for (QueuedPod* pod : queue_.nominees()) {
    const std::optional<PodInfo> info = mirror_.cluster().find_pod(pod->uid());
    if (!info || info->nominated_node == pod->nominated_node) continue;
    set_nomination(*pod, info->nominated_node);
    statuses_.want_nomination(*pod);
  }
}

void Scheduler::set_nomination(QueuedPod& pod, const std::string& node) {
  if (!pod.nominated_node.empty() && pod.nominated_node != node) changes_ |= kRoomChanged;
  queue_.nominate(pod, node);
}

void Scheduler::preempt(QueuedPod& pod, const Placement& row) {
  std::vector<PodReference> victims;
  for (const PodName& victim : row.victims) {
    // One whose binding was never sent only goes back to the queue.
    const std::string uid(victim.uid);
    const QueuedPod* queued = queue_.find(uid);
    if (queued != nullptr && (queued->state != State::assumed || binder_.recall(uid) || volumes_.recall(uid)))
      continue;
    victims.push_back({std::string(victim.ns), std::string(victim.name), uid});
  }
  evictor_.evict(pod, victims);
}

void Scheduler::fail(QueuedPod& pod, Metrics::Result result, std::string reason, std::string_view message) {
  context_.metrics.attempt_ended(result, Clock::now() - pod.last_attempt);
  events_.failed(pod.facts.pod, std::string(message));
  if (result == Metrics::Result::error || is_verbose()) {
    log(result == Metrics::Result::error ? Level::warning : Level::debug, "cannot schedule a pod",
        JsonWriter().add("pod", pod.facts.pod.full_name()).add("reason", reason).add("message", message));
  }
  statuses_.want(pod, {std::move(reason), std::string(message)});
}

void Scheduler::forget(QueuedPod& pod, const std::string& message) {
  mirror_.cluster().forget(pod.uid());
  pod.node.clear();
  changes_ |= kRoomChanged;
  queue_.move(pod, message.empty() ? State::active : State::backoff);
  if (!message.empty()) fail(pod, Metrics::Result::error, "SchedulerError", message);
}

// ---- Carrying out

void Scheduler::carry_out() {
  if (context_.fence()) {
    volumes_.advance(std::exchange(storage_changed_, false));
    binder_.send();
    statuses_.send(binder_.has_backlog() ? kMostReportsBesideBindings : kMostReportsInFlight);
  } else {
    binder_.recall_if(
        [](const QueuedPod&) { return true; });  // They would be stale by the time we lead again.
  }
  events_.send(binder_.has_backlog() || !statuses_.is_idle() ? kMostReportsBesideBindings
                                                             : kMostReportsInFlight);

  context_.metrics.set_sizes(queue_.counts(), mirror_.count(model::Kind::Node), pods_on_nodes_,
                             events_.unwritten());
}

void Scheduler::wind_down() {
  volumes_.recall_all();
  binder_.recall_if([](const QueuedPod& pod) { return pod.facts.gang.empty(); });
}

bool Scheduler::is_idle() const {
  return queue_.counts().assumed == 0 && statuses_.is_idle() && events_.unwritten() == 0;
}

bool Scheduler::has_backlog() const {
  return binder_.has_backlog() || events_.unwritten() > kMostReportsInFlight;
}

}  // namespace stowage::live
