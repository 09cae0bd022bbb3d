#pragma once

#include <deque>
#include <string>
#include <unordered_map>

#include "live/scheduler_parts.h"
#include "live/write/pacer.h"

namespace stowage::live {

// Brings the PodScheduled condition and the nominated node of waiting pods to what the scheduler last
// decided.
//
// Each patch names the version of the pod that it was made for, so it can never mark a bound pod as waiting.
class StatusWriter {
 public:
  explicit StatusWriter(const SchedulerParts& parts) : parts_(parts) {}

  // The pod should show this condition, and the nomination that it has in the queue.
  void want(const QueuedPod& pod, PodFacts::Condition condition);
  // The same, with whatever condition it was to show anyway.
  void want_nomination(const QueuedPod& pod);
  // Whether the API server may not show the latest decision on this pod yet.
  bool is_behind(const std::string& uid) const { return jobs_.contains(uid); }

  void pod_changed(const QueuedPod& pod);
  void drop(const std::string& uid) { jobs_.erase(uid); }
  void clear() { jobs_.clear(); }

  void send(std::size_t most_in_flight);
  // Sends, at a slow pace, the patches that change only the message of a pod that stays unschedulable.
  void send_repeat();
  bool is_idle() const { return ready_.empty() && in_flight_ == 0; }

 private:
  struct Job {
    PodFacts::Condition condition;
    std::string stale_version;  // The server is past this version, so wait for the watch.
    bool is_written = false;
    bool is_repeat = false;  // It is in `repeats_`.
    bool is_busy = false;    // It is in `ready_`, in flight, or waiting to be sent again.
    kube::Backoff backoff{std::chrono::milliseconds(200), std::chrono::seconds(30)};
  };
  using JobRef = std::shared_ptr<Job>;

  void make_ready(const std::string& uid, const JobRef& job);
  bool is_current(const std::string& uid, const JobRef& job) const;
  void step(const QueuedPod& pod, const JobRef& job);
  void conclude(const PodReference& pod, const std::string& version, const JobRef& job,
                const kube::Reply& reply);

  const SchedulerParts& parts_;
  std::unordered_map<std::string, JobRef> jobs_;  // By the pod's UID.
  std::deque<std::pair<std::string, JobRef>> ready_;
  std::deque<std::pair<std::string, JobRef>> repeats_;
  Pacer pacer_;
  std::size_t in_flight_ = 0;
};

}  // namespace stowage::live
