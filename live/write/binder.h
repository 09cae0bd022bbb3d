#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include "live/scheduler_parts.h"

namespace stowage::live {

// Called when an assumed pod is known not to be bound. Without a message, nothing failed: it was not tried.
using OnUnbound = std::function<void(QueuedPod& pod, const std::string& message)>;

// Called when a try has failed, but the pod keeps its room and the binding will be sent again.
// `is_explained` says that the message holds the API server's own words.
using OnBindingFailure = std::function<void(QueuedPod& pod, const std::string& message, bool is_explained)>;

// Binds assumed pods, many at a time and the most important first. Success shows on the watch.
//
// A binding names the pod's UID and version, so it cannot hit a pod that was made again, or one that a later
// leader has written to. It can be sent twice without harm, which is how an unknown outcome becomes known.
class Binder {
 public:
  Binder(const SchedulerParts& parts, OnUnbound unbound, OnBindingFailure failed);

  void bind(const QueuedPod& pod);
  // Gives up the bindings that have not been sent yet: of one pod, or of those that `which` picks.
  bool recall(const std::string& uid);
  void recall_if(const std::function<bool(const QueuedPod&)>& which);
  void drop(const std::string& uid);
  void clear();

  void send();
  bool has_backlog() const { return !waiting_.empty(); }
  bool has_any_in_flight() const { return in_flight_ > 0; }
  // No binding is waiting, in flight or in doubt.
  bool is_idle() const { return jobs_.empty(); }

 private:
  using Rank = std::pair<std::int64_t, std::uint64_t>;
  struct Job {
    PodReference pod;
    std::string node;
    std::string version;
    std::uint64_t node_digest = 0;
    Rank rank;
    std::string unreported_error;
    bool is_error_explained = false;
    bool by_extender = false;
    bool was_sent = false;
    Clock::time_point in_doubt_until;  // Until then, an earlier try may still take effect.
    kube::Backoff backoff{std::chrono::milliseconds(100), std::chrono::seconds(10)};
  };
  using JobRef = std::shared_ptr<Job>;

  bool is_current(const JobRef& job) const;
  bool is_stale(const Job& job) const;
  void start(const JobRef& job);
  void start_with_extender(const JobRef& job);
  void conclude(const JobRef& job, const kube::Reply& reply, const std::string& error);
  void inspect(const JobRef& job, const kube::Reply& pod, bool was_conflict, const std::string& error);
  void try_again(const JobRef& job, Clock::duration delay);
  void give_up(const JobRef& job, const std::string& message);

  const SchedulerParts& parts_;
  OnUnbound unbound_;
  OnBindingFailure failed_;
  std::shared_ptr<kube::Endpoint> extender_;
  std::unordered_map<std::string, JobRef> jobs_;  // By the pod's UID.
  std::map<Rank, JobRef> waiting_;
  std::size_t in_flight_ = 0;
  std::uint64_t sequence_ = 0;
};

}  // namespace stowage::live
