#include "live/write/placed_pod.h"

#include <algorithm>

#include "api/session/access.h"

namespace stowage::live {
namespace {

bool has_binding_conditions(const model::Allocation& allocation, const Cluster& cluster) {
  const api::Call call(cluster, api::Intent::look);
  for (const auto& [name, object] : call.cluster().objects().all(model::Kind::ResourceSlice)) {
    const auto* slice = static_cast<const model::ResourceSlice*>(object.get());
    for (const model::AllocatedDevice& taken : allocation.devices) {
      if (slice->pool != taken.pool || slice->driver != taken.driver) continue;
      const auto device = std::ranges::find(slice->devices, taken.device, &model::Device::name);
      if (device != slice->devices.end() && !device->binding_conditions.empty()) return true;
    }
  }
  return false;
}

}  // namespace

PlacedPod placed_pod(const PodReference& pod, const engine::Decision& decision, const model::Release& release,
                     const Cluster& cluster) {
  PlacedPod placed{.pod = pod};
  for (const Placement::Reservation& each : api::row_of(decision).reservations)
    placed.volumes.emplace_back(each.claim, each.volume);
  if (!decision.details) return placed;
  for (const auto& [before, after] : decision.details->reserved) {
    if (after->kind != model::Kind::ResourceClaim) continue;
    const auto claim = std::static_pointer_cast<const model::ResourceClaim>(after);
    if (!before) {
      placed.unsupported =
          "a device class would serve the pod's extended resources, and serve makes no claim for them";
    } else if (release.device_binding_conditions && has_binding_conditions(*claim->allocation, cluster)) {
      placed.unsupported = "a device of the pod has binding conditions, and serve does not wait for them";
    } else {
      placed.device_claims.push_back({claim, !static_cast<const model::ResourceClaim&>(*before).allocation});
    }
  }
  return placed;
}

}  // namespace stowage::live
