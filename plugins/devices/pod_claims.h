#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/framework/rule.h"
#include "plugins/devices/device_index.h"

namespace stowage::plugins::devices {

// One claim of a pod.
struct PodClaim {
  model::Symbol entry;  // Its name in `spec.resourceClaims`, or kExtendedResourcesClaim.
  model::ResourceClaimSpecRef spec;
  // Null for a claim that is made only once the pod has a node. Until then nothing can tell that it is
  // missing, and replicas can share all their work.
  model::ResourceClaimRef stored;

  bool is_allocated() const { return stored && stored->allocation; }
  bool is_unavailable_on(const model::Node& node) const {
    return is_allocated() && !stored->allocation->nodes.matches(node);
  }
  // "<namespace>/<name>", as messages have it.
  std::string full_name(const model::Pod& pod) const;
};

// A pod's claims in order, as upstream's PreEnqueue and PreFilter find them.
struct PodClaims {
  std::vector<PodClaim> claims;
  Requests requests;  // Of those that are not allocated.
  std::optional<engine::Refusal> refusal;

  // The one that has this position in `requests.claims()`.
  const PodClaim& unallocated(std::size_t position) const;
};

// Whether the claims follow from the pod's namespace and spec, and from classes and templates, alone.
bool has_only_new_claims(const model::Pod& pod, const engine::Cluster& cluster);

// The index has caught up.
PodClaims find_claims(const engine::PodRecord& pod, const engine::Cluster& cluster, DeviceIndex& index);

}  // namespace stowage::plugins::devices
