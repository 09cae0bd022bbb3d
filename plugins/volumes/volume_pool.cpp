#include "plugins/volumes/volume_pool.h"

#include <algorithm>
#include <tuple>
#include <utility>

namespace stowage::plugins::volumes {
namespace {

bool is_free(const PersistentVolume& volume) {
  return !volume.claim_ref && !volume.terminating && volume.phase == PersistentVolume::Phase::Available;
}

// What even a volume that is promised to the claim must satisfy.
bool can_hold(const PersistentVolume& volume, const Claim& claim) {
  return volume.capacity >= claim.requested_storage.value_or(model::Quantity()) &&
         volume.volume_mode == claim.volume_mode &&
         volume.volume_attributes_class_name == claim.volume_attributes_class_name;
}

std::string shelf_key(const Reach& reach) {
  KeyWriter key;
  key.write(reach.terms);
  return std::string(key.bytes());
}

// Removes a value from one of a map's lists, and the list with its last value.
template <class Map, class Key, class Value>
void erase_listed(Map& lists, const Key& key, const Value& value) {
  const auto entry = lists.find(key);
  std::erase(entry->second, value);
  if (entry->second.empty()) lists.erase(entry);
}

}  // namespace

bool is_smaller(const PersistentVolume& a, const PersistentVolume& b) {
  return std::tie(a.capacity, a.name) < std::tie(b.capacity, b.name);
}

const PersistentVolume* VolumePool::Shelf::best_for(const Claim& claim,
                                                    std::span<const PersistentVolume* const> taken) const {
  const auto large_enough = volumes.lower_bound(claim.requested_storage.value_or(model::Quantity()));
  const auto best = std::find_if(large_enough, volumes.end(), [&](const PersistentVolume* volume) {
    return can_hold(*volume, claim) && (claim.access_modes & ~volume->access_modes) == 0 &&
           (!claim.selector || claim.selector->matches(volume->labels)) &&
           std::ranges::find(taken, volume) == taken.end();
  });
  return best == volumes.end() ? nullptr : *best;
}

void VolumePool::catch_up(Cluster& cluster, NodeLocator& locator) {
  const auto edits = edits_.advance(cluster.objects());
  const bool nodes_moved = std::exchange(locator_generation_, locator.generation()) != locator.generation();
  if (!edits || nodes_moved) {
    ++generation_;
    stocks_.clear();
    promised_.clear();
    cluster.objects().for_each<PersistentVolume>([&](const auto& volume) { add(volume, cluster, locator); });
    return;
  }
  const auto touch = [&](const std::vector<NodeIndex>& nodes) {
    for (const NodeIndex node : nodes) cluster.touch(cluster.node(node));
  };
  for (const auto& [before, after] : *edits) {
    if (before) touch(remove(static_cast<const PersistentVolume&>(*before)));
    if (after) touch(add(static_cast<const PersistentVolume&>(*after), cluster, locator));
  }
}

std::vector<NodeIndex> VolumePool::add(const PersistentVolume& volume, const Cluster& cluster,
                                       NodeLocator& locator) {
  if (volume.claim_ref) promised_[{volume.claim_ref->ns, volume.claim_ref->name}].push_back(&volume);
  if (!is_free(volume)) return {};

  Stock& stock = stocks_[class_name(volume)];
  Reach reach = Reach::of(volume.node_affinity);
  Shelf& shelf = stock.shelves[shelf_key(reach)];
  if (shelf.volumes.empty()) {
    shelf.nodes = locator.locate(cluster, reach);
    shelf.reach = std::move(reach);
    if (shelf.nodes) {
      for (const NodeIndex node : *shelf.nodes) stock.local[node].push_back(&shelf);
    } else {
      stock.wide.push_back(&shelf);
    }
  }
  shelf.volumes.insert(&volume);
  return shelf.nodes.value_or(std::vector<NodeIndex>());
}

std::vector<NodeIndex> VolumePool::remove(const PersistentVolume& volume) {
  if (volume.claim_ref) {
    erase_listed(promised_, ObjectName{volume.claim_ref->ns, volume.claim_ref->name}, &volume);
  }
  if (!is_free(volume)) return {};

  const Symbol storage_class = class_name(volume);
  Stock& stock = stocks_.at(storage_class);
  const std::string key = shelf_key(Reach::of(volume.node_affinity));
  Shelf& shelf = stock.shelves.at(key);
  std::vector<NodeIndex> nodes = shelf.nodes.value_or(std::vector<NodeIndex>());
  shelf.volumes.erase(&volume);
  if (shelf.volumes.empty()) {
    if (!shelf.nodes) std::erase(stock.wide, &shelf);
    for (const NodeIndex node : nodes) erase_listed(stock.local, node, &shelf);
    stock.shelves.erase(key);
    if (stock.shelves.empty()) stocks_.erase(storage_class);
  }
  return nodes;
}

const VolumePool::Stock* VolumePool::stock(const Symbol& storage_class) const {
  const auto entry = stocks_.find(storage_class);
  return entry == stocks_.end() ? nullptr : &entry->second;
}

const PersistentVolume* VolumePool::promised_to(const Claim& claim) const {
  const auto entry = promised_.find({claim.ns, claim.name});
  if (entry == promised_.end()) return nullptr;
  const PersistentVolume* first = nullptr;
  for (const PersistentVolume* volume : entry->second) {
    const bool is_for_namesake =
        volume->claim_ref && !volume->claim_ref->uid.empty() && volume->claim_ref->uid != claim.uid;
    if (is_for_namesake || volume->terminating || !can_hold(*volume, claim)) continue;
    if (class_name(*volume) == class_name(claim) && (!first || volume->name < first->name)) first = volume;
  }
  return first;
}

}  // namespace stowage::plugins::volumes
