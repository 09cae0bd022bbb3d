#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "model/object_store.h"
#include "model/release.h"
#include "model/resource_claim.h"

namespace stowage::plugins::devices {

// Positions in Inventory::devices() and Inventory::pools().
using DeviceId = std::uint32_t;
using PoolId = std::uint32_t;

// The counters of one slice or, from 1.35, of one pool.
struct SharedCounters {
  std::vector<model::Quantity> totals;
  std::vector<DeviceId> consumers;
};

// What only the gated features give a device.
struct DeviceFeatures {
  struct Draw {
    std::size_t counter;  // A position in `counters->totals`.
    model::Quantity amount;
  };

  std::vector<model::Taint> taints;  // Its own, and those of DeviceTaintRules.
  std::shared_ptr<const SharedCounters> counters;
  std::vector<Draw> draws;
  std::string why_unknown;  // Unless empty, a search that would take the device has no answer.
};

// One entry of one slice.
struct ListedDevice {
  const model::Device* device;
  const model::ResourceSlice* slice;
  // The first entry with the same driver, pool and name. Allocations name a device that way, whatever its
  // slice.
  DeviceId identity;
  PoolId pool;
  std::unique_ptr<DeviceFeatures> features;  // Null for most.

  bool is_shareable() const { return features && device->allows_multiple_allocations; }
  std::string full_name() const;  // "<driver>/<pool>/<device>"
};

struct Pool {
  struct Slice {
    std::shared_ptr<const model::ResourceSlice> object;
    DeviceId first_device;
  };

  absl::InlinedVector<Slice, 1> slices;  // Of every generation, in name order.
  // These judge the pool as a whole, as Kubernetes does from 1.35.
  std::int64_t newest_generation = 0;
  bool is_incomplete = false;
  bool is_invalid = false;

  const model::Symbol& driver() const { return slices[0].object->driver; }
  const model::Symbol& name() const { return slices[0].object->pool; }
};

// What one node can see of the inventory.
struct NodeDevices {
  struct UnreadyPool {
    PoolId pool;
    std::size_t position;  // Where its devices would start.
    bool is_incomplete;    // Otherwise it is invalid.
  };
  struct InvalidPool {
    PoolId pool;
    model::Symbol duplicate_name;
  };

  // In the order of the search. Up to 1.34 it is an error to enter an invalid pool, so they end before it.
  absl::InlinedVector<DeviceId, 8> devices;
  // By position, those that their slice's per-device node selection gives to other nodes. Mostly empty.
  std::vector<bool> is_elsewhere;
  absl::InlinedVector<PoolId, 2> pools;
  std::optional<UnreadyPool> first_unready_pool;
  std::optional<InvalidPool> first_invalid_pool;
  bool has_features = false;  // Some device has DeviceFeatures.
};

// All the devices that the cluster's ResourceSlices list. It is made anew when a slice changes.
class Inventory {
 public:
  Inventory(const model::ObjectStore& objects, const model::Release& release);

  const model::Release& release() const { return release_; }
  const std::vector<ListedDevice>& devices() const { return devices_; }
  const std::vector<Pool>& pools() const { return pools_; }
  // The identity of the device, if some slice lists it.
  std::optional<DeviceId> find(const model::AllocatedDevice& allocated) const;
  NodeDevices devices_of(const model::Node& node) const;

 private:
  using Slices = absl::InlinedVector<const Pool::Slice*, 4>;

  void add_slice(std::shared_ptr<const model::ResourceSlice> slice);
  void judge_pool(Pool& pool);
  // False if a device draws on a counter that the slices lack, or two sets have one name.
  bool link_counters(const Slices& slices);
  void apply_taint_rule(const model::DeviceTaintRule& rule, const model::ObjectStore& objects);
  DeviceFeatures& features_of(DeviceId id);

  Slices visible_slices(const Pool& pool, const model::Node& node) const;
  std::optional<model::Symbol> find_duplicate_name(const Slices& slices) const;
  void append_pool(PoolId id, const Slices& slices, const model::Node& node, NodeDevices& seen) const;

  const model::Release& release_;
  std::vector<ListedDevice> devices_;
  std::vector<Pool> pools_;
  absl::flat_hash_map<std::pair<model::Symbol, model::Symbol>, PoolId> pools_by_name_;
  absl::flat_hash_map<std::pair<PoolId, model::Symbol>, DeviceId> identities_;
  absl::flat_hash_map<model::Symbol, absl::InlinedVector<PoolId, 2>> pools_by_node_;
  std::vector<PoolId> network_pools_;  // Those with a slice that names no single node.
  bool has_repeated_names_ = false;
};

}  // namespace stowage::plugins::devices
