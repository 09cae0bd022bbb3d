#include "live/write/event_writer.h"

#include <fmt/core.h>

#include "kube/client/paths.h"
#include "live/observe/log.h"

namespace stowage::live {
namespace {

constexpr std::size_t kMostWaitingEvents = 50'000;
constexpr std::size_t kMostNoteBytes = 1024;
constexpr int kEventTries = 5;
constexpr std::chrono::minutes kSeriesRefresh{30};

std::string shortened_note(std::string note) {
  if (note.size() <= kMostNoteBytes) return note;
  std::size_t end = kMostNoteBytes - 4;
  while (end > 0 && (note[end] & 0xc0) == 0x80) --end;  // Not inside a UTF-8 sequence.
  return note.substr(0, end) + " ...";
}

// The pod's name, cut to leave room for a suffix and still be a DNS subdomain.
std::string event_name(std::string_view pod, WallClock::time_point time) {
  pod = pod.substr(0, 230);
  return fmt::format("{}.{:x}", pod.substr(0, pod.find_last_not_of(".-") + 1),
                     std::chrono::nanoseconds(time.time_since_epoch()).count());
}

JsonWriter object_reference(const PodReference& pod) {
  JsonWriter reference;
  reference.add("apiVersion", "v1").add("kind", "Pod").add("namespace", pod.ns).add("name", pod.name);
  return reference.add("uid", pod.uid);
}

}  // namespace

struct EventWriter::Type {
  std::string_view severity;
  std::string_view reason;
  std::string_view action;
};

EventWriter::EventWriter(const SchedulerParts& parts)
    : parts_(parts), instance_((parts.settings.scheduler_name + '-' + host_name()).substr(0, 128)) {}

EventWriter::Event EventWriter::make_event(const Type& type, const PodReference& pod, std::string note) {
  last_time_ = std::max(WallClock::now(), last_time_ + WallClock::duration(1));
  return {.type = &type, .pod = pod, .note = shortened_note(std::move(note)), .first_time = last_time_};
}

void EventWriter::scheduled(const PodReference& pod, const std::string& node) {
  static constexpr Type kScheduled{"Normal", "Scheduled", "Binding"};
  enqueue(
      make_event(kScheduled, pod, fmt::format("Successfully assigned {}/{} to {}", pod.ns, pod.name, node)));
}

// Returns whether the series is worth writing.
bool EventWriter::add_failure(Series& series, const PodReference& pod, const std::string& message) {
  static constexpr Type kFailed{"Warning", "FailedScheduling", "Scheduling"};
  Event event = make_event(kFailed, pod, message);
  const WallClock::time_point now = event.first_time;
  if (series.event.type == nullptr || series.event.note != event.note) {
    series.event = std::move(event);
  } else {
    series.event.last_time = now;
    series.event.exists = true;
    if (++series.event.count > 2 && now - series.written < kSeriesRefresh) return false;
  }
  series.written = now;
  return true;
}

void EventWriter::unschedulable(const PodReference& pod, const std::string& message) {
  const auto [entry, is_first] = series_.try_emplace(pod.uid);
  Series& series = entry->second;
  if (!add_failure(series, pod, message)) return;
  if (is_first) return enqueue(series.event);
  if (!std::exchange(series.is_repeat_due, true)) repeats_.push_back(pod.uid);
}

void EventWriter::errored(const PodReference& pod, const std::string& message) {
  Series& series = series_[pod.uid];
  if (!add_failure(series, pod, message)) return;
  series.is_repeat_due = false;
  if (waiting_.size() >= kMostWaitingEvents) {
    waiting_.pop_back();
    parts_.metrics.event_dropped();
  }
  waiting_.push_front(series.event);
}

void EventWriter::preempted(const PodReference& victim, const PodReference& preemptor,
                            const std::string& node) {
  static constexpr Type kPreempted{"Normal", "Preempted", "Preempting"};
  Event event =
      make_event(kPreempted, victim, fmt::format("Preempted by pod {} on node {}", preemptor.uid, node));
  event.related = std::make_shared<const PodReference>(preemptor);
  enqueue(std::move(event));
}

void EventWriter::enqueue(Event event) {
  if (waiting_.size() >= kMostWaitingEvents) return parts_.metrics.event_dropped();
  waiting_.push_back(std::move(event));
}

kube::Request EventWriter::request_for(const Event& event) const {
  const std::string collection =
      "/apis/events.k8s.io/v1/namespaces/" + kube::url_escape(event.pod.ns) + "/events";
  const std::string name = event_name(event.pod.name, event.first_time);
  JsonWriter body;
  if (event.count > 1) {
    body.add(
        "series",
        JsonWriter().add("count", event.count).add("lastObservedTime", micro_timestamp(event.last_time)));
  }
  if (event.exists) {
    return {.method = "PATCH",
            .url = collection + '/' + name,
            .body = body.str(),
            .content_type = "application/merge-patch+json"};
  }
  body.add("apiVersion", "events.k8s.io/v1")
      .add("kind", "Event")
      .add("metadata", JsonWriter().add("name", name))
      .add("eventTime", micro_timestamp(event.first_time))
      .add("reportingController", parts_.settings.scheduler_name)
      .add("reportingInstance", instance_)
      .add("type", event.type->severity)
      .add("reason", event.type->reason)
      .add("action", event.type->action)
      .add("note", event.note)
      .add("regarding", object_reference(event.pod));
  if (event.related) body.add("related", object_reference(*event.related));
  return {.method = "POST", .url = collection, .body = body.str()};
}

void EventWriter::send(std::size_t most_in_flight) {
  for (; !waiting_.empty() && in_flight_ < most_in_flight; waiting_.pop_front())
    write(std::move(waiting_.front()));
}

void EventWriter::send_repeat() {
  for (; !repeats_.empty() && unwritten() == 0 && pacer_.is_ready(); repeats_.pop_front()) {
    const auto series = series_.find(repeats_.front());
    if (series == series_.end() || !std::exchange(series->second.is_repeat_due, false)) continue;
    write(series->second.event);
    pacer_.pause(parts_.loop());
  }
}

void EventWriter::write(Event event) {
  ++in_flight_;
  kube::Request request = request_for(event);
  parts_.client.send(std::move(request),
                     [this, event = std::move(event)](const kube::Reply& reply) { conclude(event, reply); });
}

void EventWriter::conclude(Event event, const kube::Reply& reply) {
  const bool has_expired = reply.status == 404 && event.exists;
  const bool is_transient = reply.is_in_doubt() || reply.status == 0 || reply.status == 429;
  if ((has_expired || is_transient) && ++event.tries < kEventTries) {
    if (has_expired) event.exists = false;
    const Clock::duration delay =
        std::max<Clock::duration>(reply.retry_after, std::chrono::milliseconds(100 << event.tries));
    return parts_.loop().after(delay, [this, event = std::move(event)] {
      --in_flight_;
      enqueue(event);
    });
  }
  --in_flight_;
  if (reply.ok() || reply.status == 409) return;  // 409: an earlier try did arrive.
  parts_.metrics.event_dropped();
  log(Level::warning, "cannot write an event",
      JsonWriter().add("pod", event.pod.full_name()).add("error", reply.describe()));
}

}  // namespace stowage::live
