#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>

#include "perf/scheduler_perf/control_plane.h"

namespace stowage::perf {

// About what one attempt takes upstream, so that as much background work meets each pod as it does there.
inline constexpr std::chrono::milliseconds kAttemptTime{3};

// Lets the scheduler and the background tasks take turns on a simulated clock.
class Simulation {
 public:
  // `heartbeat` is called now and then while the clock runs.
  Simulation(ControlPlane& plane, std::function<void()> heartbeat);

  Duration now() const { return now_; }
  std::uint64_t attempts() const { return attempts_; }

  // Calls `tick` at the end of each interval from now on, until it returns false.
  void every(Duration interval, std::function<bool()> tick);

  // Makes one attempt or, with nothing to try, moves the clock to the next event or to `limit`, whichever
  // is first. Then runs the tasks that are due.
  void step(Duration limit);
  void run_for(Duration span);

  std::optional<Collector> collector;

 private:
  struct Task {
    Duration interval;
    std::function<bool()> tick;
  };
  void run_due_tasks();

  ControlPlane& plane_;
  std::function<void()> heartbeat_;
  Duration now_{};
  std::uint64_t attempts_ = 0;
  std::uint64_t steps_ = 0;
  std::multimap<Duration, Task> tasks_;  // By when they are due.
};

}  // namespace stowage::perf
