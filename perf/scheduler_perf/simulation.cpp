#include "perf/scheduler_perf/simulation.h"

#include <algorithm>

namespace stowage::perf {
namespace {

// Upstream's safety net for a pod that no event has woken.
constexpr std::chrono::seconds kFlushInterval{30};
constexpr std::chrono::minutes kLongestParking{5};

constexpr std::uint64_t kStepsPerHeartbeat = 256;

}  // namespace

Simulation::Simulation(ControlPlane& plane, std::function<void()> heartbeat)
    : plane_(plane), heartbeat_(std::move(heartbeat)) {
  every(kFlushInterval, [this] {
    plane_.queue().wake_parked_before(now_ - kLongestParking);
    return true;
  });
}

void Simulation::every(Duration interval, std::function<bool()> tick) {
  tasks_.emplace(now_ + interval, Task{interval, std::move(tick)});
}

void Simulation::step(Duration limit) {
  if (plane_.attempt_next(now_, collector ? &*collector : nullptr)) {
    ++attempts_;
    now_ += kAttemptTime;
  } else {
    now_ = std::max(now_,
                    std::min({limit, tasks_.begin()->first, plane_.queue().next_return().value_or(limit)}));
  }
  run_due_tasks();
  if (++steps_ % kStepsPerHeartbeat == 0) heartbeat_();
}

void Simulation::run_for(Duration span) {
  for (const Duration end = now_ + span; now_ < end;) step(end);
}

void Simulation::run_due_tasks() {
  while (tasks_.begin()->first <= now_) {
    auto task = tasks_.extract(tasks_.begin());
    if (!task.mapped().tick()) continue;
    task.key() += task.mapped().interval;
    tasks_.insert(std::move(task));
  }
}

}  // namespace stowage::perf
