#include "perf/scheduler_perf/simulation.h"

#include <algorithm>

namespace stowage::perf {
namespace {

constexpr std::uint64_t kStepsPerHeartbeat = 256;

}  // namespace

Simulation::Simulation(ControlPlane& plane, std::function<void()> heartbeat)
    : plane_(plane), heartbeat_(std::move(heartbeat)) {}

void Simulation::every(Duration interval, std::function<bool()> tick) {
  tasks_.emplace(now_ + interval, Task{interval, std::move(tick)});
}

void Simulation::step(Duration limit) {
  if (plane_.attempt_next(now_, collector ? &*collector : nullptr)) {
    ++attempts_;
    now_ += kAttemptTime;
  } else {
    const Duration next_task = tasks_.empty() ? limit : tasks_.begin()->first;
    now_ = std::max(now_, std::min({limit, next_task, plane_.next_due()}));
  }
  run_due_tasks();
  if (++steps_ % kStepsPerHeartbeat == 0) heartbeat_();
}

void Simulation::run_for(Duration span) {
  for (const Duration end = now_ + span; now_ < end;) step(end);
}

void Simulation::run_due_tasks() {
  while (!tasks_.empty() && tasks_.begin()->first <= now_) {
    auto task = tasks_.extract(tasks_.begin());
    if (!task.mapped().tick()) continue;
    task.key() += task.mapped().interval;
    tasks_.insert(std::move(task));
  }
}

}  // namespace stowage::perf
