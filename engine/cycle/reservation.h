#pragma once

#include "engine/cache/plan.h"
#include "engine/framework/decision.h"

namespace stowage::engine {

// Runs the Reserve and Permit plugins for a chosen node, and stores the objects that they claim.
//
// A pod that is held or rejected gets that status in its decision. After a rejection, or an AttemptError,
// the cluster is as it was.
void reserve_and_permit(Cluster& cluster, const Plan& plan, const PodRecord& pod, NodeIndex node,
                        Decision& decision);

// Puts objects into the cluster, and says what each replaced.
std::vector<Decision::Reservation> store_objects(Cluster& cluster, std::vector<ObjectRef> objects);

// The same pairs, but nothing is stored.
std::vector<Decision::Reservation> pair_with_stored(const Cluster& cluster, std::vector<ObjectRef> objects);

}  // namespace stowage::engine
