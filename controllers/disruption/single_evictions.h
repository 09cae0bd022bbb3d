#pragma once

#include <string>

#include "controllers/disruption/disruption.h"
#include "controllers/disruption/eviction_api.h"
#include "controllers/disruption/successors.h"

namespace stowage::controllers {

// Evicts pods one at a time, each only if a replacement comes of it at once. It keeps the counts of budgets,
// quotas and Jobs' failures from one to the next.
class SingleEvictions {
 public:
  // `start` must outlast it, and count every node that a pod is evicted from as drained.
  SingleEvictions(ClusterReplica& replica, const DisruptionStart& start);

  struct Result {
    const engine::PodRecord* replacement = nullptr;  // It waits. If it is null, the pod is still there.
    std::string obstacle = {};
  };
  Result evict(const engine::PodRecord& record);
  // Tell of each replacement that gets a node.
  void note_placed(const model::Pod& replacement) { evictions_.note_placed(replacement); }

 private:
  ClusterReplica& replica_;
  const DisruptionStart& start_;
  EvictionApi evictions_;
  Successors successors_;
  ApiServer api_;
};

}  // namespace stowage::controllers
