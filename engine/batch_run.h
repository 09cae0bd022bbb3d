#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/cycle/cycle.h"
#include "engine/gangs/gangs.h"

namespace stowage::engine {

// One batch: its pods in queue order, and the passes over them.
class BatchRun {
 public:
  BatchRun(SchedulerState& state, Cycle& cycle, std::span<const PodId> pods, const PlaceOptions& options);

  // Decision i is that of pod i.
  std::vector<Decision> run() &&;

 private:
  struct Entry {
    std::int32_t priority;
    std::uint32_t position;  // In the batch.
    model::Time created;
    std::uint64_t arrival;
  };

  // Leaves the pods that failed in `waiting_`. Returns whether it placed any.
  bool run_pass(bool messages);
  bool run_late_pass();
  void fetch_ahead(std::size_t now) const;
  bool should_stop();
  void enlist_gangs();
  Gang::Member as_member(std::size_t position);
  // Returns whether it made progress: it placed some pod, which for a member of a gang need not be this one,
  // or a PostFilter plugin changed an object.
  bool attempt(std::size_t position, bool message);
  void note_evictions();

  SchedulerState& state_;
  Cycle& cycle_;
  std::span<const PodId> pods_;
  const PlaceOptions& options_;
  std::vector<PodClass*> classes_;
  std::vector<Decision> decisions_;
  std::vector<Entry> waiting_;
  std::optional<Gangs> gangs_;  // Only if some pod of the batch is in one.
  std::size_t attempts_ = 0;
  std::size_t attempts_per_poll_ = 1;
  bool stopped_ = false;
  bool has_evicted_ = false;
};

}  // namespace stowage::engine
