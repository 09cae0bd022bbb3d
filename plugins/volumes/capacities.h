#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "plugins/volumes/reach.h"

namespace stowage::plugins::volumes {

// The CSIStorageCapacity objects, by class and node.
class Capacities {
 public:
  void catch_up(const Cluster& cluster, NodeLocator& locator);
  // Moves whenever they do.
  std::uint64_t generation() const { return generation_; }

  bool has_room(const Symbol& storage_class, std::int64_t size_bytes, const engine::NodeRecord& node) const;
  // Of those that give has_room() its answer, the first by namespace and name. Null if there is none.
  const model::CSIStorageCapacity* find_room(const Symbol& storage_class, std::int64_t size_bytes,
                                             const engine::NodeRecord& node) const;

 private:
  struct Offer {
    const model::CSIStorageCapacity* object;
    std::int64_t size_bytes;

    bool suffices(std::int64_t wanted_bytes, const engine::NodeRecord& node) const {
      return size_bytes >= wanted_bytes && object->node_topology->matches(node.node->labels);
    }
  };
  struct Offers {
    std::vector<Offer> wide;
    std::unordered_map<NodeIndex, std::vector<Offer>> local;
  };

  std::uint64_t version_ = 0;
  std::uint64_t locator_generation_ = 0;
  std::uint64_t generation_ = 0;
  std::unordered_map<Symbol, Offers, model::SymbolHash> classes_;
};

}  // namespace stowage::plugins::volumes
