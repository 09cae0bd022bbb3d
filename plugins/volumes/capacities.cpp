#include "plugins/volumes/capacities.h"

#include <algorithm>
#include <tuple>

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
    const Offer offer{&capacity, largest->units()};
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
  const auto suffices = [&](const Offer& offer) { return offer.suffices(size_bytes, node); };
  if (std::ranges::any_of(offers->second.wide, suffices)) return true;
  const auto local = offers->second.local.find(node.index);
  return local != offers->second.local.end() && std::ranges::any_of(local->second, suffices);
}

const model::CSIStorageCapacity* Capacities::find_room(const Symbol& storage_class, std::int64_t size_bytes,
                                                       const engine::NodeRecord& node) const {
  const auto offers = classes_.find(storage_class);
  if (offers == classes_.end()) return nullptr;
  const model::CSIStorageCapacity* first = nullptr;
  const auto consider = [&](const Offer& offer) {
    const bool is_earlier =
        first == nullptr || std::tie(offer.object->ns, offer.object->name) < std::tie(first->ns, first->name);
    if (is_earlier && offer.suffices(size_bytes, node)) first = offer.object;
  };
  std::ranges::for_each(offers->second.wide, consider);
  if (const auto local = offers->second.local.find(node.index); local != offers->second.local.end()) {
    std::ranges::for_each(local->second, consider);
  }
  return first;
}

}  // namespace stowage::plugins::volumes
