#pragma once

#include <string>
#include <utility>
#include <vector>

#include "engine/framework/decision.h"
#include "live/watch/pod_facts.h"
#include "model/resource_claim.h"

namespace stowage::live {

// An assumed pod, with what its placement took that must be written before it is bound.
struct PlacedPod {
  struct DeviceClaim {
    model::ResourceClaimRef claim;  // As the engine left it.
    bool is_new_allocation = false;
  };

  PodReference pod;
  std::vector<std::pair<std::string, std::string>> volumes;  // A claim, and its volume if one exists.
  std::vector<DeviceClaim> device_claims;
  std::string unsupported;  // Unless empty, why `serve` cannot carry this placement out.
};

PlacedPod placed_pod(const PodReference& pod, const engine::Decision& decision, const model::Release& release,
                     const Cluster& cluster);

}  // namespace stowage::live
