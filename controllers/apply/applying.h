#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "controllers/admission/quota.h"
#include "controllers/apply/apply_plan.h"
#include "controllers/apply/storing.h"
#include "controllers/cluster/cluster_replica.h"
#include "controllers/cluster/rejected_pod.h"
#include "stowage/objects.h"

namespace stowage::controllers {

struct Applied {
  struct Waiting {
    model::PodRef pod;
    const engine::PodRecord* record;  // A later pod of its name may have replaced it there.
  };
  std::vector<Waiting> waiting;
  std::vector<RejectedPod> rejected;
  std::vector<std::string> warnings;
  WorkloadSet replaced;             // The pods that these had have vanished.
  std::shared_ptr<ApplyPlan> plan;  // Null without ApplyOptions::controllers.

  // For counting copies: the quotas just before the pods were charged, and the claims that are new or
  // unbound.
  std::optional<QuotaLedger> quotas;
  std::vector<model::ObjectRef> claims;
};

// Does all of `kubectl apply`, and what the controllers do next, that does not depend on where pods land.
// The rest is in the plan, for a ControllerManager. `nodes` are all that the cluster will have, in name
// order; only a DaemonSet needs them.
Applied apply_objects(ClusterReplica& replica, std::vector<NewObject> objects,
                      std::span<const model::Node* const> nodes, const ApplyOptions& options);

}  // namespace stowage::controllers
