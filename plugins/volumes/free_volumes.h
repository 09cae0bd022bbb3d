#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "plugins/volumes/reach.h"

namespace stowage::plugins::volumes {

// By capacity, then by name.
bool is_smaller(const PersistentVolume& a, const PersistentVolume& b);

// The PersistentVolumes that a delayed claim could still be bound to, kept current as they change.
class FreeVolumes {
 public:
  // The free volumes of one class that have the same node affinity.
  struct Group {
    struct Order {
      using is_transparent = void;
      bool operator()(const PersistentVolume* a, const PersistentVolume* b) const {
        return is_smaller(*a, *b);
      }
      bool operator()(const PersistentVolume* a, model::Quantity size) const { return a->capacity < size; }
    };
    Reach reach;
    std::optional<std::vector<NodeIndex>> nodes;  // Set if it is local: it reaches no others.
    bool reaches_all_its_nodes = false;
    std::set<const PersistentVolume*, Order> volumes;
    const PersistentVolume* largest = nullptr;

    // The smallest volume that suits the claim and is not among `taken`, or null.
    const PersistentVolume* best_for(const Claim& claim,
                                     std::span<const PersistentVolume* const> taken) const;
    // Whether there is one. The largest mostly tells.
    bool has_any_for(const Claim& claim, std::span<const PersistentVolume* const> taken) const;
  };

  // The groups of one class.
  struct OfClass {
    std::unordered_map<std::string, Group> groups;  // By the bytes of their reach.
    std::vector<const Group*> wide;
    absl::flat_hash_map<NodeIndex, absl::InlinedVector<const Group*, 2>> local;
  };

  void catch_up(const Cluster& cluster, NodeLocator& locator);
  // The nodes whose local volumes have changed.
  const engine::Journal& affected_nodes() const { return affected_nodes_; }

  // Null if the class has no free volume.
  const OfClass* of_class(const Symbol& storage_class) const;
  // The volume whose `claimRef` is this claim, if it suits it; of several, the first by name.
  const PersistentVolume* promised_to(const Claim& claim) const;

 private:
  // Both return the nodes of the volume's group, if that is local.
  std::vector<NodeIndex> add(const PersistentVolume& volume, const Cluster& cluster, NodeLocator& locator);
  std::vector<NodeIndex> remove(const PersistentVolume& volume);

  EditReader edits_{Kind::PersistentVolume};
  std::uint64_t locator_generation_ = 0;
  engine::Journal affected_nodes_;
  std::unordered_map<Symbol, OfClass, model::SymbolHash> classes_;
  std::unordered_map<ObjectName, std::vector<const PersistentVolume*>, ObjectNameHash> promised_;
};

}  // namespace stowage::plugins::volumes
