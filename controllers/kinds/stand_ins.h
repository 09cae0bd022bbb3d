#pragma once

#include <string>
#include <vector>

#include "controllers/cluster/cluster_replica.h"
#include "controllers/kinds/custom_resources.h"
#include "stowage/objects.h"
#include "stowage/placement.h"

namespace stowage::controllers {

struct FittedStandIns {
  std::vector<WorkloadResult>
      rows;  // For what no stand-in accounts for: pods that stay, and unknown resources.
  std::vector<std::string> warnings;
};

// Fits the stand-ins in `applied` to what their resources have in the cluster already, and to their
// autoscalers. The cluster must have the state by now, and nothing of `applied`.
FittedStandIns fit_stand_ins(ClusterReplica& replica, const CustomResources& resources,
                             std::vector<kube::Manifest>& applied, const ApplyOptions& options);

}  // namespace stowage::controllers
