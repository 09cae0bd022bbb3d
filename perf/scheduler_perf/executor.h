#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "perf/scheduler_perf/control_plane.h"
#include "perf/scheduler_perf/metrics.h"
#include "perf/scheduler_perf/simulation.h"
#include "perf/scheduler_perf/workload.h"

namespace stowage::perf {

// Carries out ops on a cluster that starts empty.
class Executor {
 public:
  // `heartbeat` is called now and then during an op.
  Executor(const model::Configuration& configuration, engine::SchedulerOptions options,
           const std::function<void()>& heartbeat);

  // Throws WorkloadFailure, NotModelled, or kube::InputError for a template that fails at a later index.
  void run(const Op& op);

  const std::vector<Measurement>& measurements() const { return measurements_; }
  const Simulation& simulation() const { return simulation_; }
  engine::Cluster& cluster() { return plane_.cluster(); }

 private:
  void execute(const op::CreateNodes& op);
  void execute(const op::CreateNamespaces& op);
  void execute(const op::CreatePods& op);
  void execute(const op::Barrier& op);
  void execute(const op::DeletePods& op);
  void execute(const op::Churn& op);
  void execute(const op::CreateAny& op);
  void execute(const op::UpdateAny& op);
  void execute(const op::StartCollectingMetrics& op);
  void execute(const op::StopCollectingMetrics& op);
  void execute(const op::Sleep& op);
  void execute(const op::CreateResourceDriver& op);
  void execute(const op::AllocResourceClaims& op);

  void prepare_nodes(const op::CreateNodes& op);
  void create_pods(const op::CreatePods& op);
  void create_volumes(const op::CreatePods& op);
  void hold_steady_state(const op::CreatePods& op);
  // Calls `act` with 0 to count - 1: at once if the interval is zero, else once at the end of each.
  void pace(std::int64_t count, Duration interval, bool wait, std::function<void(std::int64_t)> act);
  // Runs until that many watched pods are there, or the clock reaches `until`.
  void wait_for(const PodsByNamespace::Watch& watch, std::int64_t count, Duration until = Duration::max());
  // `ending` says what ended the wait.
  [[noreturn]] void time_out(const PodsByNamespace::Watch& watch, std::int64_t count,
                             const std::string& ending);
  Drafter drafter_for(TemplateRef source, std::int64_t count, std::optional<model::Kind> kind = {}) const {
    return {std::move(source), count, kind, plane_.release()};
  }
  void beat_at(std::int64_t index) const;

  std::function<void()> heartbeat_;
  ControlPlane plane_;
  Simulation simulation_;
  std::map<Symbol, std::int64_t> tallies_;  // By namespace, the pods that the next barrier waits for.
  std::size_t prepared_nodes_ = 0;
  std::vector<Measurement> measurements_;
};

}  // namespace stowage::perf
