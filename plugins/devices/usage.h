#pragma once

#include <cstdint>
#include <vector>

#include "plugins/devices/inventory.h"

namespace stowage::plugins::devices {

// What the allocated claims hold of an inventory's devices. Admin access holds nothing.
class Usage {
 public:
  using ChangedPools = absl::InlinedVector<PoolId, 4>;

  explicit Usage(const Inventory& inventory) : inventory_(inventory), holders_(inventory.devices().size()) {}

  // Counts `after` in place of `before`; either may be null. Returns the pools in which that changed
  // something.
  ChangedPools replace(const model::ResourceClaim* before, const model::ResourceClaim* after);

  // Whether some claim holds all of the device.
  bool is_taken(const ListedDevice& listed) const { return holders_[listed.identity] > 0; }
  // What claims hold of a device that allows multiple allocations. Null if none holds a share.
  const model::ResourceList* consumed_capacity(const ListedDevice& listed) const;

 private:
  struct Shares {
    int count = 0;
    model::ResourceList consumed;
  };

  void count(const model::ResourceClaim& claim, int sign, ChangedPools& changed);

  const Inventory& inventory_;
  std::vector<std::int32_t> holders_;  // By identity.
  absl::flat_hash_map<DeviceId, Shares> shares_;
};

}  // namespace stowage::plugins::devices
