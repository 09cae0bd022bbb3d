#pragma once

#include <cstdint>
#include <vector>

#include "plugins/volumes/capacities.h"
#include "plugins/volumes/free_volumes.h"

namespace stowage::plugins::volumes {

// The claims of one pod that wait for their first consumer, and what a node could give them.
//
// It points into the cluster's objects, so it lasts for one attempt.
class DelayedClaims {
 public:
  enum class Outcome : std::uint8_t { satisfied, no_volume, no_room };

  // What a node has for one claim: an existing volume, or room that a CSIStorageCapacity reports.
  struct Supply {
    Symbol storage_class;
    std::int64_t requested_bytes = 0;
    std::int64_t capacity_bytes = 0;
    bool is_volume = false;
  };

  // What is kept from one attempt to the next.
  struct Indices {
    NodeLocator locator;
    FreeVolumes free_volumes;
    Capacities capacities;
  };

  DelayedClaims(const std::vector<const Claim*>& claims, Cluster& cluster, Indices& indices);

  bool empty() const { return needs_.empty(); }
  // Whether every node satisfies them.
  bool fit_anywhere() const;
  Outcome check(const engine::NodeRecord& node) const;
  // All that check() depends on besides the node. Claims of the same shape write the same.
  void write_key(KeyWriter& key) const;
  // For the claims that find either. write_supplies_key() adds what else this depends on.
  std::vector<Supply> supplies(const engine::NodeRecord& node) const;
  void write_supplies_key(KeyWriter& key) const;
  // The volumes and claims as they are once the pod is bound to a node that passed.
  std::vector<model::ObjectRef> bind(const engine::NodeRecord& node) const;

 private:
  using Volumes = std::vector<const PersistentVolume*>;
  // The best volumes of a wide group: as many as there are claims, since the others may take some.
  struct Shortlist {
    const Reach* reach;
    Volumes volumes;
  };
  struct Need {
    const Claim* claim = nullptr;
    Symbol storage_class;
    const Symbol* selected_node = nullptr;  // It is being provisioned there.
    const PersistentVolume* promised = nullptr;
    Reach promised_reach;
    std::vector<Shortlist> shortlists;
    const FreeVolumes::OfClass* local_volumes = nullptr;
    Reach provisioner_reach;
    std::optional<std::int64_t> room_bytes;  // Set if the driver reports its capacity.
  };

  static Need need_of(const Claim& claim, std::size_t claim_count, Cluster& cluster, Indices& indices);
  static void find_volumes(Need& need, std::size_t claim_count, const FreeVolumes& free_volumes);
  static const PersistentVolume* match(const Need& need, const engine::NodeRecord& node,
                                       std::span<const PersistentVolume* const> taken);
  static bool has_match(const Need& need, const engine::NodeRecord& node,
                        std::span<const PersistentVolume* const> taken);
  void write_key(const Need& need, KeyWriter& key) const;

  const Indices& indices_;
  std::vector<Need> needs_;  // In upstream's order: those with a selected node, then by rising size.
};

}  // namespace stowage::plugins::volumes
