#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "stowage/questions.h"

// Plans for a cluster. None changes it, and the same cluster and question give the same plan.
namespace stowage {

struct PlanOptions {
  // The plan leaves room for the applied pods. `preempt` must be off, and progress counts up to 100.
  QuestionOptions question = {};
  // Node templates. They give the prices of instance types, and are what plan_provision() buys.
  std::optional<Input> catalogue = {};
  int effort = 1;  // The search takes up to this many times its usual steps.
};

// What every plan says.
struct Plan {
  // A node or a pod, and what is in its way.
  struct Obstacle {
    std::string name;
    std::string message;
  };
  struct Cost {
    double before = 0;
    double after = 0;
    double bound = 0;  // No plan comes to less.
  };

  // It was carried out `trials` times: once under stowage's fixed rules, and then with random ties and
  // sampling.
  std::size_t held = 0;
  std::size_t trials = 0;
  // Applied pods that get no node, and workloads that are stuck, whatever the plan does.
  std::vector<Obstacle> unplaced;
  bool has_unknown = false;  // Those, or blocked nodes, depend on something that stowage does not model.
  std::vector<std::string> warnings;
  Usage usage;  // These two are as in a WhatIf, under the fixed rules.
  std::string state;
};

// ---- Freeing nodes

struct ConsolidateQuestion {
  PlanOptions options = {};
  std::optional<std::int64_t> max_evictions = {};
  // If set, a node costs as much as it offers of this resource, and is emptied but not deleted.
  std::string free_resource = {};
  // The plan may cordon nodes that stay, so that each pod has only one node to go to.
  bool may_steer = true;
};

struct Consolidation : Plan {
  struct Step {
    enum class Action { cordon, evict, remove, uncordon };
    Action action = Action::cordon;
    // Nodes, or pods as namespace/name. A pod is evicted once the replacement of the last one has its node.
    std::vector<std::string> names;
  };

  std::vector<Step> steps;
  Cost cost;
  std::size_t evictions = 0;
  bool is_steered = false;
  std::vector<std::string> freed;  // In name order.
  std::vector<Obstacle> kept;      // Every other node, in name order.
};
STOWAGE_EXPORT Consolidation plan_consolidate(const Session& cluster,
                                              const ConsolidateQuestion& question = {});

// ---- Buying nodes

struct Provision : Plan {
  struct Purchase {
    std::string name;  // Of the template.
    std::int64_t count = 0;
    double price = 0;  // Of one.
  };

  std::vector<Purchase> nodes;  // In name order.
  Cost cost;                    // Of the new nodes alone.
};
STOWAGE_EXPORT Provision plan_provision(const Session& cluster, const PlanOptions& options);

// ---- Draining nodes in turn

struct DrainQuestion {
  PlanOptions options = {};
  WhatIfQuestion::Nodes nodes = {};
  std::int64_t surge = 0;  // Spare nodes, which are copies of those to drain.
  bool force = false;      // Evict the pods that nothing makes again, and those that ask not to be disrupted.
};

struct DrainPlan : Plan {
  // Its nodes are drained at once, and come back before the next wave.
  struct Wave {
    std::vector<std::string> nodes;
    std::size_t evictions = 0;  // Under the fixed rules.
  };

  std::vector<Wave> waves;
  std::vector<Obstacle> blocked;        // The nodes that are in no wave.
  std::vector<std::string> surge_like;  // For each spare node, the node that it copies.
  std::vector<std::string> lost;        // With `force`: the pods that nothing makes again.
};
STOWAGE_EXPORT DrainPlan plan_drain(const Session& cluster, const DrainQuestion& question);

}  // namespace stowage
