#pragma once

#include <memory>

#include "engine/cluster/cluster.h"
#include "model/resource_claim.h"

// What Kubernetes' resource claim controller does as pods come and go. The cluster calls it, unless it
// follows a real one. Its changes are ordinary ones, so they roll back and reach copies like any other.
namespace stowage::engine {

// A new claim that the pod owns, under a name that is free. It is not stored yet.
std::shared_ptr<model::ResourceClaim> make_claim_for(const PodRecord& pod, const Symbol& entry,
                                                     model::ResourceClaimSpecRef spec,
                                                     const model::ObjectStore& objects);

// The claim that was made for an entry of the pod's `spec.resourceClaims`, or for its extended resources.
const model::ResourceClaim* find_claim_made_for(const PodRecord& pod, const Symbol& entry,
                                                const model::ObjectStore& objects);

// Whether the user is this pod, which waits, and not another of its name.
bool is_waiting_user(const model::ClaimUser& user, const PodRecord& pod, const Cluster& cluster);

// For a pod that has been added or updated. On a node, it joins `reservedFor` of each allocated claim that it
// names. Once it has finished, its claims are released.
void update_claim_users(Cluster& cluster, const PodRecord& pod);

// For a pod that is about to go, finish or wait again. It stops using its claims, and one that thus loses its
// last user loses its allocation. The claims made for it are deleted, unless it will wait again and its
// status names them.
void release_claims(Cluster& cluster, const PodRecord& pod, bool will_wait = false);

}  // namespace stowage::engine
