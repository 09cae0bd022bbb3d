#pragma once

#include <string>

#include "kube/input/value.h"
#include "model/object_store.h"
#include "model/resource_claim.h"

namespace stowage::live {

// The `status.allocation` of a claim that the engine has allocated. `stored` is the claim as the API server
// has it. The drivers' configuration is copied from there and from the device classes, as kube-scheduler
// does.
std::string allocation_json(const model::ResourceClaim& claim, kube::Value stored,
                            const model::ObjectStore& objects);

// Which device serves which request, as text that is equal for equal allocations.
std::string allocated_devices(const model::Allocation& allocation);
std::string allocated_devices(kube::Value allocation);

}  // namespace stowage::live
