#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

#include "live/observe/metrics.h"
#include "live/watch/pod_facts.h"

namespace stowage::live {

// A pod that waits for this scheduler, until the watch shows it on a node or gone.
struct QueuedPod {
  enum class State : std::uint8_t {
    active,         // Due for an attempt.
    backoff,        // Due at `retry_at`.
    unschedulable,  // Waits for a change that could help it.
    gated,          // Waits for a change of its own.
    preempting,     // Its victims are being deleted.
    assumed,        // It has room on `node`, and is being bound.
  };

  PodFacts facts;
  std::string node;
  Clock::time_point first_attempt;
  Clock::time_point last_attempt;

  // Only the queue changes these.
  State state = State::active;
  std::string nominated_node;
  std::uint64_t arrival = 0;
  int attempts = 0;
  Clock::time_point retry_at;

  const std::string& uid() const { return facts.pod.uid; }
};

// Says when each waiting pod is to be tried. The engine orders the pods of a batch.
class Queue {
 public:
  using State = QueuedPod::State;

  Queue(Clock::duration initial_backoff, Clock::duration max_backoff)
      : initial_backoff_(initial_backoff), max_backoff_(max_backoff) {}

  QueuedPod* find(const std::string& uid);
  // Adds a pod, or updates one. `edited` says that it changed in a way that could let it fit.
  QueuedPod& put(PodFacts facts, bool edited);
  void remove(QueuedPod& pod);

  // The pods that are due, in order of arrival, each gang whole. They stay active until they are moved.
  std::vector<QueuedPod*> due(Clock::time_point now);
  // Counts an attempt, which lengthens the next backoff.
  void begin_attempt(QueuedPod& pod, Clock::time_point now);
  void move(QueuedPod& pod, State state);
  // Makes the pods that these changes could help due, each once its backoff is over.
  void wake(Changes changes);
  // When the next backoff ends.
  Clock::time_point next_retry() const;

  void nominate(QueuedPod& pod, const std::string& node);
  std::vector<QueuedPod*> nominees() const;

  std::vector<QueuedPod*> all();
  PendingCounts counts() const;

 private:
  using Pods = std::map<std::uint64_t, QueuedPod*>;  // By arrival.

  void enter(QueuedPod& pod);
  void leave(QueuedPod& pod);
  void add_gang(const Pods& members, Pods& batch);

  Clock::duration initial_backoff_;
  Clock::duration max_backoff_;
  std::unordered_map<std::string, QueuedPod> pods_;
  Pods active_;
  std::map<std::pair<Clock::time_point, std::uint64_t>, QueuedPod*> backoff_;
  std::array<Pods, kEveryChange + 1> unschedulable_;  // By what could help them.
  std::map<std::string, Pods> gangs_;
  Pods nominees_;
  std::array<std::size_t, static_cast<std::size_t>(State::assumed) + 1> counts_{};
  std::uint64_t arrivals_ = 0;
};

}  // namespace stowage::live
