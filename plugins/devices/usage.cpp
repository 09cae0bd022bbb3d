#include "plugins/devices/usage.h"

namespace stowage::plugins::devices {

Usage::ChangedPools Usage::replace(const model::ResourceClaim* before, const model::ResourceClaim* after) {
  const auto is_allocated = [](const model::ResourceClaim* claim) {
    return claim != nullptr && claim->allocation;
  };
  ChangedPools changed;
  if (is_allocated(before) && is_allocated(after) &&
      before->allocation->devices == after->allocation->devices)
    return changed;
  if (is_allocated(before)) count(*before, -1, changed);
  if (is_allocated(after)) count(*after, 1, changed);
  return changed;
}

void Usage::count(const model::ResourceClaim& claim, int sign, ChangedPools& changed) {
  for (const model::AllocatedDevice& allocated : claim.allocation->devices) {
    const std::optional<DeviceId> device = allocated.admin_access ? std::nullopt : inventory_.find(allocated);
    if (!device) continue;
    const PoolId pool = inventory_.devices()[*device].pool;
    if (changed.empty() || changed.back() != pool) changed.push_back(pool);
    if (!allocated.is_share) {
      holders_[*device] += sign;
      continue;
    }
    Shares& shares = shares_[*device];
    for (const model::Resource& part : allocated.consumed_capacity) {
      model::Quantity& sum = model::entry(shares.consumed, part.name);
      sum = sign > 0 ? sum + part.amount : sum - part.amount;
    }
    shares.count += sign;
    if (shares.count == 0) shares_.erase(*device);
  }
}

const model::ResourceList* Usage::consumed_capacity(const ListedDevice& listed) const {
  const auto at = shares_.find(listed.identity);
  return at == shares_.end() ? nullptr : &at->second.consumed;
}

}  // namespace stowage::plugins::devices
