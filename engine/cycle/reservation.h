#pragma once

#include <stdexcept>

#include "engine/cache/plan.h"
#include "engine/framework/decision.h"

namespace stowage::engine {

// What Rule::reserve() throws to make the pod unschedulable, where an AttemptError would make it an error.
class ReserveRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Runs the Reserve and Permit plugins for a chosen node, and stores the objects that they claim.
//
// A pod that is held or rejected gets that status in its decision. After a rejection, or an AttemptError,
// the cluster is as it was.
void reserve_and_permit(Cluster& cluster, const Plan& plan, const PodRecord& pod, NodeIndex node,
                        Decision& decision);

}  // namespace stowage::engine
