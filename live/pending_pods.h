#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "controllers/queue/scheduling_queue.h"
#include "live/observe/metrics.h"
#include "live/watch/pod_facts.h"

namespace stowage::live {

// A pod that waits for this scheduler, until the watch shows it on a node or gone.
struct QueuedPod : controllers::QueueEntry {
  PodFacts facts;
  std::string node;  // While it is assumed.
  Clock::time_point first_attempt;
  Clock::time_point binding_accepted = Clock::time_point::max();  // When the API server said so.

  // Only PendingPods changes these.
  std::string nominated_node;
  std::uint64_t arrival = 0;

  const std::string& uid() const { return facts.pod.uid; }
};

// The pods that wait for this scheduler: by UID, by gang, and in the scheduling queue.
class PendingPods {
 public:
  using State = QueuedPod::State;

  explicit PendingPods(controllers::SchedulingQueue& queue) : queue_(queue) {}

  QueuedPod* find(const std::string& uid);
  // Adds a pod, or updates one. `edited` says that it changed in a way that could let it fit.
  QueuedPod& put(PodFacts facts, bool edited);
  void remove(QueuedPod& pod);

  struct Batch {
    std::vector<QueuedPod*> pods;  // In order of arrival. They stay active until they are moved.
    bool has_more = false;         // It ends before some pods that are due.
  };
  // The pods that are due, each gang whole. It follows the queue, and ends before a retry beyond
  // `most_retries`.
  Batch next_batch(Clock::time_point now, std::size_t most_retries);
  // Counts an attempt, which lengthens the next backoff.
  void begin_attempt(QueuedPod& pod, Clock::time_point now);
  void move(QueuedPod& pod, State state) { queue_.move(pod, state); }

  void nominate(QueuedPod& pod, const std::string& node);
  std::vector<QueuedPod*> nominees() const;

  std::vector<QueuedPod*> all();
  PendingCounts counts() const;

 private:
  using Pods = std::map<std::uint64_t, QueuedPod*>;  // By arrival.

  void leave_gang(const QueuedPod& pod);
  static void add_gang(const Pods& members, Pods& batch);

  controllers::SchedulingQueue& queue_;
  std::unordered_map<std::string, QueuedPod> pods_;
  std::map<std::string, Pods> gangs_;
  Pods nominees_;
  std::uint64_t arrivals_ = 0;
};

}  // namespace stowage::live
