#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <queue>
#include <vector>

#include "engine/cluster/records.h"
#include "perf/scheduler_perf/workload.h"

namespace stowage::perf {

// kube-scheduler's queue, on simulated time. A pod is active, backing off, or parked until it is woken.
class Queue {
 public:
  // Parked pods are kept apart by this, as most events concern only those that read other pods' labels.
  enum class Interest : std::uint8_t { nodes, nodes_and_pods };
  using Test = std::function<bool(const model::Pod&)>;

  Queue(Duration initial_backoff, Duration max_backoff);

  void add(const engine::PodRecord& pod);
  // Does nothing if the pod is not here.
  void remove(engine::PodId id);
  // The pod to try next: the highest priority, then the one that has been here longest since it last failed.
  std::optional<engine::PodId> pop(Duration now);

  // Takes back a pod that failed at `now`.
  void park(engine::PodId id, Interest interest, Duration now);

  // A woken pod becomes active once its backoff is over. False if it was not parked.
  bool wake(engine::PodId id);
  void wake_if(Interest interest, const Test& test);
  void wake_if(const Test& test);
  void wake_parked_before(Duration moment);
  bool has_parked(Interest interest) const { return !parked_[static_cast<std::size_t>(interest)].empty(); }

  // When the first backoff ends.
  std::optional<Duration> next_return() const;

 private:
  // A pod gets a new number whenever it moves, so the places that it left hold stale tickets.
  struct Ticket {
    engine::PodId id;
    std::uint64_t number;
  };
  struct Entry {
    const engine::PodRecord* record = nullptr;
    std::uint64_t number = 0;
    bool parked = false;
    Duration failed_at{};
    Duration backoff{};
  };
  // The greatest comes first, in both.
  struct Active {
    std::int32_t priority;
    Ticket ticket;
    bool operator<(const Active& other) const {
      return priority != other.priority ? priority < other.priority : ticket.number > other.ticket.number;
    }
  };
  struct BackingOff {
    Duration until;
    Ticket ticket;
    bool operator<(const BackingOff& other) const { return until > other.until; }
  };

  Entry& entry(engine::PodId id) { return entries_[engine::raw(id)]; }
  bool is_current(Ticket ticket) { return entry(ticket.id).number == ticket.number; }
  void wake_entries(Interest interest, const std::function<bool(const Entry&)>& test);

  Duration initial_backoff_;
  Duration max_backoff_;
  std::vector<Entry> entries_;
  std::uint64_t last_number_ = 0;
  std::priority_queue<Active> active_;
  std::priority_queue<BackingOff> backing_off_;
  std::array<std::vector<Ticket>, 2> parked_;
};

}  // namespace stowage::perf
