#include "live/write/status_writer.h"

#include "kube/input/document.h"
#include "live/observe/log.h"
#include "live/write/timestamp.h"

namespace stowage::live {
namespace {

JsonWriter status_patch(const QueuedPod& pod, const PodFacts::Condition& wanted) {
  JsonWriter status;
  if (!wanted.reason.empty()) {
    JsonWriter condition;
    condition.add("type", "PodScheduled")
        .add("status", "False")
        .add("reason", wanted.reason)
        .add("message", wanted.message)
        .add("observedGeneration", pod.facts.generation);
    if (!pod.facts.is_unscheduled) condition.add("lastTransitionTime", timestamp());
    status.key("conditions").open_list().value(condition).close();
  }
  if (pod.nominated_node != pod.facts.nominated_node) status.add("nominatedNodeName", pod.nominated_node);
  return JsonWriter()
      .add("metadata", JsonWriter().add("resourceVersion", pod.facts.version))
      .add("status", status);
}

bool shows_decision(const QueuedPod& pod, const PodFacts::Condition& wanted) {
  return pod.facts.condition == wanted && pod.facts.nominated_node == pod.nominated_node;
}

bool changes_only_message(const QueuedPod& pod, const PodFacts::Condition& wanted) {
  return wanted.reason == "Unschedulable" && pod.facts.condition.reason == wanted.reason &&
         pod.facts.nominated_node == pod.nominated_node;
}

bool shows_version(const kube::Reply& reply, const std::string& version) {
  try {
    return kube::Document::parse_json(reply.body, "a pod").root()["metadata"]["resourceVersion"].string() ==
           version;
  } catch (const kube::InputError&) {
    return false;
  }
}

}  // namespace

void StatusWriter::want(const QueuedPod& pod, PodFacts::Condition condition) {
  if (!is_behind(pod.uid()) && shows_decision(pod, condition)) return;
  JobRef& job = jobs_[pod.uid()];
  if (!job) job = std::make_shared<Job>();
  job->condition = std::move(condition);
  job->is_written = false;
  if (job->is_busy || !changes_only_message(pod, job->condition)) return make_ready(pod.uid(), job);
  if (!std::exchange(job->is_repeat, true)) repeats_.emplace_back(pod.uid(), job);
}

void StatusWriter::want_nomination(const QueuedPod& pod) {
  const auto job = jobs_.find(pod.uid());
  want(pod, job != jobs_.end() ? job->second->condition : pod.facts.condition);
}

void StatusWriter::pod_changed(const QueuedPod& pod) {
  const auto job = jobs_.find(pod.uid());
  if (job != jobs_.end() && !job->second->is_repeat) make_ready(pod.uid(), job->second);
}

void StatusWriter::make_ready(const std::string& uid, const JobRef& job) {
  job->is_repeat = false;
  if (!std::exchange(job->is_busy, true)) ready_.emplace_back(uid, job);
}

bool StatusWriter::is_current(const std::string& uid, const JobRef& job) const {
  const auto found = jobs_.find(uid);
  return found != jobs_.end() && found->second == job;
}

void StatusWriter::send(std::size_t most_in_flight) {
  for (; !ready_.empty() && in_flight_ < most_in_flight; ready_.pop_front()) {
    const auto& [uid, job] = ready_.front();
    if (is_current(uid, job)) step(*parts_.pending.find(uid), job);
  }
}

void StatusWriter::send_repeat() {
  for (; !repeats_.empty() && is_idle() && pacer_.is_ready(); repeats_.pop_front()) {
    const auto& [uid, job] = repeats_.front();
    if (!job->is_repeat || !is_current(uid, job)) continue;
    make_ready(uid, job);
    send(1);
    if (in_flight_ > 0) pacer_.pause(parts_.loop());
  }
}

void StatusWriter::step(const QueuedPod& pod, const JobRef& job) {
  if (pod.facts.version == job->stale_version) {
    job->is_busy = false;
    return;
  }
  if (job->is_written || shows_decision(pod, job->condition)) return drop(pod.uid());
  job->is_written = true;  // Unless it fails, or more is wanted meanwhile.
  ++in_flight_;
  parts_.client.send(parts_.patch(pod.facts.pod.path() + "/status", status_patch(pod, job->condition)),
                     [this, pod = pod.facts.pod, version = pod.facts.version, job](const kube::Reply& reply) {
                       conclude(pod, version, job, reply);
                     });
}

void StatusWriter::conclude(const PodReference& pod, const std::string& version, const JobRef& job,
                            const kube::Reply& reply) {
  --in_flight_;
  if (!is_current(pod.uid, job)) return;
  if (!reply.ok()) job->is_written = false;
  if (reply.ok() || reply.status == 409 || reply.status == 404) {
    if (!shows_version(reply, version)) job->stale_version = version;
    return ready_.push_back({pod.uid, job});
  }
  if (!reply.withdrawn) {
    log(Level::warning, "cannot write a pod's status",
        JsonWriter().add("pod", pod.full_name()).add("error", reply.describe()));
  }
  parts_.loop().after(std::max<Clock::duration>(reply.retry_after, job->backoff.next()),
                      [this, uid = pod.uid, job] { ready_.emplace_back(uid, job); });
}

}  // namespace stowage::live
