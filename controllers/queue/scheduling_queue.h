#pragma once

#include <array>
#include <chrono>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <utility>

#include "controllers/queue/pod_needs.h"

namespace stowage::controllers {

// The caller tells the queue the time, which may be simulated.
using QueueTime = std::chrono::steady_clock::time_point;

// A pod's place in a SchedulingQueue. Its owner keeps it at one address while it is in the queue.
struct QueueEntry {
  enum class State : std::uint8_t {
    absent,         // Not in the queue.
    active,         // Due for an attempt.
    backoff,        // Due at `retry_at`.
    unschedulable,  // Waits for a change that could help it.
    gated,          // Waits for a change of its own.
    preempting,     // Its victims are being deleted.
    assumed,        // It has room on a node, and is being bound.
  };

  // Only the queue changes these.
  State state = State::absent;
  std::int32_t priority = 0;
  int attempts = 0;
  std::uint64_t sequence =
      0;  // Rises with the time of its arrival or, once it has had one, its last attempt.
  QueueTime last_attempt;
  QueueTime retry_at;
  std::unique_ptr<const PodNeeds> needs;  // While it is unschedulable. Null if no other object can help it.

  // QueueingHints found no node with room for it, so only a change that makes room is worth a look.
  bool lacks_room = false;
};

// kube-scheduler's queue: it says when each waiting pod is to be tried. QueueingHints wakes its pods.
class SchedulingQueue {
 public:
  using State = QueueEntry::State;
  using Duration = QueueTime::duration;

  // Higher priority comes first, then pods that have had no attempt, then those that have waited longest.
  struct Rank {
    std::int64_t negated_priority;
    bool is_retry;
    std::uint64_t sequence;
    auto operator<=>(const Rank&) const = default;
  };
  using ActivePods = std::map<Rank, QueueEntry*>;

  SchedulingQueue(Duration initial_backoff, Duration max_backoff)
      : initial_backoff_(initial_backoff), max_backoff_(max_backoff) {}

  // The pod starts as active.
  void add(QueueEntry& pod, std::int32_t priority);
  // Does nothing if the pod is absent.
  void remove(QueueEntry& pod) { move(pod, State::absent); }
  void move(QueueEntry& pod, State state);
  // Makes a pod unschedulable until a change meets its needs.
  void park(QueueEntry& pod, std::unique_ptr<const PodNeeds> needs);
  // Lengthens the pod's backoff, which runs from `now`.
  void count_attempt(QueueEntry& pod, QueueTime now);

  // The pods that are due, in order. They stay active until they are moved.
  const ActivePods& due(QueueTime now);
  // When a pod next becomes due by itself, or the end of time.
  QueueTime next_due() const;

  // An unschedulable pod becomes due once its backoff is over. Any other is left alone.
  void wake(QueueEntry& pod);
  // Wakes those of the unschedulable pods that have `needs` and pass the test.
  using Test = std::function<bool(QueueEntry&)>;
  void wake_if(const Test& test);
  // The same, among those that depend on other pods. Every binding asks this, so they are kept apart.
  void wake_dependent_if(const Test& test) { wake_in(parked_[1], test); }
  bool has_dependent_pods() const { return !parked_[1].empty(); }

  std::size_t count(State state) const { return counts_[static_cast<std::size_t>(state)]; }

 private:
  using ParkedPods = std::map<std::uint64_t, QueueEntry*>;  // By `sequence`.

  void enter(QueueEntry& pod);
  void leave(QueueEntry& pod);
  ParkedPods& parked_with(const QueueEntry& pod);
  void wake_in(ParkedPods& pods, const Test& test);

  Duration initial_backoff_;
  Duration max_backoff_;
  ActivePods active_;
  std::map<std::pair<QueueTime, std::uint64_t>, QueueEntry*> backoff_;
  std::array<ParkedPods, 2> parked_;  // The second holds those that depend on other pods.
  std::array<std::size_t, static_cast<std::size_t>(State::assumed) + 1> counts_{};
  std::uint64_t last_sequence_ = 0;
};

}  // namespace stowage::controllers
