#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "controllers/apply/apply_plan.h"
#include "controllers/apply/pod_rows.h"
#include "controllers/apply/workload_controller.h"
#include "controllers/cluster/api_server.h"

namespace stowage::controllers {

// Asks the scheduler. Only a last attempt needs retries and messages.
using PlaceFunction =
    std::function<std::vector<engine::Decision>(std::span<const engine::PodId> pods, bool last_attempt)>;

// Plays the controllers of what was applied against the scheduler, where every placed pod is ready at once.
// Workloads and waiting pods take turns in queue order, and each workload goes as far as it can in its turn.
class ControllerManager {
 public:
  struct Outcome {
    std::vector<engine::Decision> decisions;  // As enqueued, with each workload's at its place in the input.
    std::vector<RejectedPod> rejected;
    std::vector<WorkloadResult> workloads;
    std::vector<std::string> warnings;
  };

  // `plan` may be null, and must outlast it. `quotas` saves counting what is in use.
  // The controllers first look at the cluster in reconcile().
  ControllerManager(ClusterReplica& replica, const ApplyPlan* plan, PlaceFunction place,
                    std::optional<QuotaLedger> quotas = {});
  ControllerManager(const ControllerManager&) = delete;
  ControllerManager& operator=(const ControllerManager&) = delete;

  // Whoever makes or deletes a pod while it lives does so here.
  ApiServer& api();
  void enqueue(std::span<const engine::PodId> waiting);
  // Whether the pod's controller runs here, and so makes its replacement.
  bool manages(const model::Pod& pod) const;

  // Gives turns until nothing changes. Without `retry` each has one, and enqueued pods that failed have none.
  void reconcile(bool retry = true);
  // Settles if there is need, and runs the hooks that come last.
  Outcome finish();

 private:
  using Rows = std::vector<PodRows::Row>;
  struct Running {
    const ApplyPlan::Turn* turn;
    std::unique_ptr<WorkloadController> controller;  // Null once a hook has ended.
  };

  std::uint64_t changes() const { return own_changes_ + (context_ ? context_->changes : 0); }
  void start();
  void find_rows_after_turns();
  void run_hooks(Hook when);
  void run_pass(Rows enqueued);
  void take_turn(const Running& running);
  void place(Rows rows, bool last_attempt);
  void add_gang_members(Rows& rows);
  void note_victims(const engine::Decision& decision);
  void note_deletion(const engine::PodRecord& record);
  void report(Running& running);
  void end_hook(Running& running);

  ClusterReplica& replica_;
  const ApplyPlan* plan_;
  PlaceFunction place_;
  std::optional<QuotaLedger> quotas_;
  std::optional<ApiServer> api_;  // These two are made when they are first needed.
  std::optional<ControllerContext> context_;
  WorkloadSet managed_;

  PodRows rows_;
  Rows enqueued_;                                       // It may hold some that no longer wait.
  std::size_t first_untried_ = 0;                       // In `enqueued_`.
  std::vector<Running> running_;                        // In queue order.
  std::map<std::uint64_t, PodRows::Row> applied_rows_;  // By arrival: those that follow a turn in the input.
  Outcome outcome_;

  bool has_started_ = false;
  std::uint64_t own_changes_ = 1;
  std::uint64_t reconciled_at_ = 0;  // The changes until the last time that nothing was left to try.
  std::uint64_t explained_at_ = 0;   // And until the pods that wait last got their messages.
};

}  // namespace stowage::controllers
