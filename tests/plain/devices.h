#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/resource_claim.h"
#include "tests/plain/world.h"

// Resource claims as Kubernetes 1.34 handles them with its default feature gates.
namespace stowage::plain {

using model::ResourceClaim;

// It ends the attempt.
struct FilterError {
  std::string message;
};

// ---- device_search.cpp

// The allocation of each claim, or nothing. It tries every order of devices, as upstream does.
std::optional<std::vector<model::Allocation>> search_devices(const std::vector<ResourceClaim>& claims,
                                                             const Node& node,
                                                             const model::ObjectStore& objects);

// ---- dynamic_resources.cpp

struct PodClaims {
  std::vector<ResourceClaim> claims;  // Those from templates need not be stored yet.
  std::string why_held_back;
};
PodClaims claims_of(const Pod& pod, const model::ObjectStore& objects);

// Allocates and reserves the pod's claims. False if there are no devices for them.
bool reserve_claims(const Pod& pod, const Node& node, model::ObjectStore& objects);
// What the claim controller does for a pod on a node, and for one that leaves it.
void join_claims(const Pod& pod, model::ObjectStore& objects);
void release_claims(const Pod& pod, model::ObjectStore& objects);

}  // namespace stowage::plain
