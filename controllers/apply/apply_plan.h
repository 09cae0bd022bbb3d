#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "controllers/apply/hooks.h"
#include "controllers/cluster/injections.h"
#include "controllers/workloads/ownership.h"
#include "engine/framework/decision.h"
#include "model/workload.h"
#include "stowage/placement.h"

namespace stowage::controllers {

using WorkloadRef = std::shared_ptr<const model::Workload>;

// What is left to do once manifests are applied: the part that depends on where pods land.
// The pods of most new workloads are not in it. They exist already, and wait in the cluster.
struct ApplyPlan {
  // A workload whose controller has yet to act, or a pod that is yet to be created.
  struct Turn {
    WorkloadRef workload;  // As it is stored now. Null for a pod.
    WorkloadRef before;    // Null if the state lacked it.
    model::PodRef pod;
    bool same_template = false;
    Hook hook = Hook::none;
    // In the queue it goes before the pods of this priority that arrived at or after this.
    std::int32_t priority = 0;
    std::uint64_t arrival = UINT64_MAX;
    std::size_t row = 0;  // A workload's.
  };
  // A workload whose pods exist already.
  struct Expanded {
    WorkloadName name;
    std::size_t row = 0;
    // Its controller would make no pod after one that has no node. Those are taken back afterwards, which is
    // far quicker than a turn for each pod, and comes to the same: where one replica does not fit, the next
    // does not.
    bool is_ordered = false;
  };

  std::vector<Turn> turns;
  std::vector<Expanded> expanded;
  // In input order. Those of `expanded` are as if every pod that exists got a node.
  std::vector<WorkloadResult> rows;
  std::vector<engine::Decision> bound;  // The pods of templates that state their node.
  Injections injections;
};

}  // namespace stowage::controllers
