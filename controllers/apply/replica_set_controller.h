#pragma once

#include <cstdint>
#include <list>
#include <optional>
#include <set>
#include <vector>

#include "controllers/apply/apply_plan.h"
#include "controllers/apply/deletion_order.h"
#include "controllers/apply/workload_controller.h"
#include "controllers/workloads/replica_pods.h"

namespace stowage::controllers {

// Keeps some ReplicaSets, or the like, at the sizes that a derived class gives them.
class ReplicaSetController : public WorkloadController {
 protected:
  struct ReplicaSet {
    WorkloadRef object;
    std::int64_t size = 0;  // Its `spec.replicas`.
    std::int64_t pods = 0;
    std::int64_t placed = 0;
    std::int64_t available = 0;

    std::optional<ReplicaPods> maker = {};
    std::int64_t next_serial = 0;
    std::set<std::int64_t> taken_serials = {};  // The indices of an indexed Job's earlier pods.
    std::list<model::PodRef> evicted = {};      // The next pods take their names.
    std::optional<RejectedPod> refusal = {};

    void pass_next_pod();
  };

  ReplicaSetController(ControllerContext& context, bool of_deployment)
      : WorkloadController(context), order_(of_deployment) {}

  // Adopts those that are neither finished nor being deleted.
  void adopt_active(std::span<const engine::PodRecord* const> pods, std::size_t set);
  // Deletes and makes pods until each set has its size, or its next pod is refused.
  void manage_replicas();

  void list_refused(std::vector<RejectedPod>& rejected) override;
  void on_added(ControlledPod& pod) override;
  void on_placed(ControlledPod& pod) override;
  void on_gone(ControlledPod& pod, Cause cause) override;

  std::vector<ReplicaSet> sets_;  // Oldest first. A pod's slot is its set's position.

 private:
  std::shared_ptr<model::Pod> next_pod(ReplicaSet& set);
  void fill(std::size_t position);

  DeletionOrder order_;
};

// For a workload that only keeps a number of pods: a ReplicaSet, a ReplicationController or a Job.
// A new template is for the pods that it makes from now on.
std::unique_ptr<WorkloadController> make_count_controller(ControllerContext& context, WorkloadRef workload,
                                                          std::span<const engine::PodRecord* const> pods);

}  // namespace stowage::controllers
