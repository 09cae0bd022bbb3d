#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "controllers/cluster/api_server.h"
#include "controllers/kinds/running_pods.h"

namespace stowage::controllers {

// What is applied for one pod set, once its running pods are accounted for.
struct Takeover {
  std::vector<std::shared_ptr<model::Workload>> stand_ins;
  std::int64_t kept = 0;  // Running pods that stay, and that no stand-in counts.
  bool removes_pods = false;
  bool is_unknown = false;
  bool assumes_change = false;  // Nothing tells whether the template is the same.
};

// Hands a pod set's running pods to its stand-in, so that applying the stand-in does what the operator would.
//
// A stand-in can roll out the pods that a workload of its name, or the resource's ReplicaSets, hold. Any
// others are kept or deleted here, and the stand-in makes only the rest. `before` is the set's stand-in for
// the resource of the state, or null. With `replaces_all`, no pod is kept.
Takeover take_over(const PodSet& set, const PodRecords& running, const model::Workload* before,
                   bool replaces_all, ApiServer& api);

// Whether the stand-in may be applied over this workload of the cluster.
bool may_take_over(const model::Workload& stand_in, const model::Object& stored, const PodRecords& running,
                   const model::ObjectStore& objects);

}  // namespace stowage::controllers
