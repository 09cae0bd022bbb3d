#include "plugins/volumes/capacities.h"

#include <algorithm>

namespace stowage::plugins::volumes {

void Capacities::catch_up(const Cluster& cluster, NodeLocator& locator) {
  const std::uint64_t version = cluster.objects().version(Kind::CSIStorageCapacity);
  if (version == version_ && locator.generation() == locator_generation_) return;
  version_ = version;
  locator_generation_ = locator.generation();
  ++generation_;

  classes_.clear();
  cluster.objects().for_each<model::CSIStorageCapacity>([&](const model::CSIStorageCapacity& capacity) {
    const auto& largest = capacity.maximum_volume_size ? capacity.maximum_volume_size : capacity.capacity;
    if (!largest || !capacity.node_topology) return;
    const Offer offer{&*capacity.node_topology, largest->units()};
    Offers& offers = classes_[capacity.storage_class_name];
    if (const auto nodes = locator.locate(cluster, Reach{{*capacity.node_topology}})) {
      for (const NodeIndex node : *nodes) offers.local[node].push_back(offer);
    } else {
      offers.wide.push_back(offer);
    }
  });
}

bool Capacities::has_room(const Symbol& storage_class, std::int64_t size_bytes,
                          const engine::NodeRecord& node) const {
  const auto offers = classes_.find(storage_class);
  if (offers == classes_.end()) return false;
  const auto suffices = [&](const Offer& offer) {
    return offer.size_bytes >= size_bytes && offer.nodes->matches(node.node->labels);
  };
  if (std::ranges::any_of(offers->second.wide, suffices)) return true;
  const auto local = offers->second.local.find(node.index);
  return local != offers->second.local.end() && std::ranges::any_of(local->second, suffices);
}

}  // namespace stowage::plugins::volumes
