#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <vector>

#include "controllers/workloads/ownership.h"
#include "engine/cluster/cluster.h"

namespace stowage::controllers {

// What some workloads have in the cluster, found in one pass over it. It does not follow changes.
class ExistingObjects {
 public:
  struct Owned {
    std::vector<const engine::PodRecord*> pods;  // Its own and its children's, in input order.
    std::vector<model::ObjectRef> children;      // ReplicaSets, Jobs or ControllerRevisions, in name order.
  };

  ExistingObjects(const engine::Cluster& cluster, const std::vector<const model::Workload*>& workloads);

  // For one of those workloads.
  const Owned& of(const model::Workload& workload) const { return owned_.at(name_of_workload(workload)); }

 private:
  // Null if none of the workloads controls the object.
  Owned* owner_of(const model::Object& object, const model::ObjectStore& objects);

  absl::flat_hash_set<model::Symbol, model::SymbolHash> namespaces_;
  absl::flat_hash_map<WorkloadName, Owned, WorkloadNameHash> owned_;
  absl::flat_hash_map<WorkloadName, Owned*, WorkloadNameHash> by_direct_owner_;
};

}  // namespace stowage::controllers
