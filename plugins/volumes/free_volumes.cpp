#include "plugins/volumes/free_volumes.h"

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

bool suits(const PersistentVolume* volume, const Claim& claim,
           std::span<const PersistentVolume* const> taken) {
  return can_hold(*volume, claim) && (claim.access_modes & ~volume->access_modes) == 0 &&
         (!claim.selector || claim.selector->matches(volume->labels)) &&
         std::ranges::find(taken, volume) == taken.end();
}

std::string group_key(const Reach& reach) {
  KeyWriter key;
  key.write(reach.terms);
  return std::string(key.bytes());
}

// Removes a value from one of a map's lists, and the list with its last value.
template <class Map, class Key, class Value>
void erase_listed(Map& lists, const Key& key, const Value& value) {
  const auto entry = lists.find(key);
  entry->second.erase(std::remove(entry->second.begin(), entry->second.end(), value), entry->second.end());
  if (entry->second.empty()) lists.erase(entry);
}

}  // namespace

bool is_smaller(const PersistentVolume& a, const PersistentVolume& b) {
  return std::tie(a.capacity, a.name) < std::tie(b.capacity, b.name);
}

const PersistentVolume* FreeVolumes::Group::best_for(const Claim& claim,
                                                     std::span<const PersistentVolume* const> taken) const {
  const auto large_enough = volumes.lower_bound(claim.requested_storage.value_or(model::Quantity()));
  const auto best = std::find_if(large_enough, volumes.end(),
                                 [&](const PersistentVolume* volume) { return suits(volume, claim, taken); });
  return best == volumes.end() ? nullptr : *best;
}

bool FreeVolumes::Group::has_any_for(const Claim& claim,
                                     std::span<const PersistentVolume* const> taken) const {
  return suits(largest, claim, taken) || best_for(claim, taken) != nullptr;
}

void FreeVolumes::catch_up(const Cluster& cluster, NodeLocator& locator) {
  const auto edits = edits_.advance(cluster.objects());
  const bool nodes_moved = std::exchange(locator_generation_, locator.generation()) != locator.generation();
  if (!edits || nodes_moved) {
    affected_nodes_.restart(cluster.nodes().size());
    classes_.clear();
    promised_.clear();
    cluster.objects().for_each<PersistentVolume>([&](const auto& volume) { add(volume, cluster, locator); });
    return;
  }
  const auto note_nodes = [&](const std::vector<NodeIndex>& nodes) {
    for (const NodeIndex node : nodes) affected_nodes_.append(node);
  };
  for (const auto& [before, after] : *edits) {
    if (before) note_nodes(remove(static_cast<const PersistentVolume&>(*before)));
    if (after) note_nodes(add(static_cast<const PersistentVolume&>(*after), cluster, locator));
  }
}

std::vector<NodeIndex> FreeVolumes::add(const PersistentVolume& volume, const Cluster& cluster,
                                        NodeLocator& locator) {
  if (volume.claim_ref) promised_[{volume.claim_ref->ns, volume.claim_ref->name}].push_back(&volume);
  if (!is_free(volume)) return {};

  OfClass& of_class = classes_[class_name(volume)];
  Reach reach = Reach::of(volume.node_affinity);
  Group& group = of_class.groups[group_key(reach)];
  if (group.volumes.empty()) {
    group.nodes = locator.locate(cluster, reach);
    group.reach = std::move(reach);
    if (group.nodes) {
      // The locator follows the label of this one requirement, and no other.
      group.reaches_all_its_nodes =
          group.reach.terms.size() == 1 && group.reach.terms[0].requirements.size() == 1;
      for (const NodeIndex node : *group.nodes) of_class.local[node].push_back(&group);
    } else {
      of_class.wide.push_back(&group);
    }
  }
  group.volumes.insert(&volume);
  group.largest = *group.volumes.rbegin();
  return group.nodes.value_or(std::vector<NodeIndex>());
}

std::vector<NodeIndex> FreeVolumes::remove(const PersistentVolume& volume) {
  if (volume.claim_ref) {
    erase_listed(promised_, ObjectName{volume.claim_ref->ns, volume.claim_ref->name}, &volume);
  }
  if (!is_free(volume)) return {};

  const Symbol storage_class = class_name(volume);
  OfClass& of_class = classes_.at(storage_class);
  const std::string key = group_key(Reach::of(volume.node_affinity));
  Group& group = of_class.groups.at(key);
  std::vector<NodeIndex> nodes = group.nodes.value_or(std::vector<NodeIndex>());
  group.volumes.erase(&volume);
  group.largest = group.volumes.empty() ? nullptr : *group.volumes.rbegin();
  if (group.volumes.empty()) {
    if (!group.nodes) std::erase(of_class.wide, &group);
    for (const NodeIndex node : nodes) erase_listed(of_class.local, node, &group);
    of_class.groups.erase(key);
    if (of_class.groups.empty()) classes_.erase(storage_class);
  }
  return nodes;
}

const FreeVolumes::OfClass* FreeVolumes::of_class(const Symbol& storage_class) const {
  const auto entry = classes_.find(storage_class);
  return entry == classes_.end() ? nullptr : &entry->second;
}

const PersistentVolume* FreeVolumes::promised_to(const Claim& claim) const {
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
