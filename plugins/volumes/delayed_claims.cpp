#include "plugins/volumes/delayed_claims.h"

#include <algorithm>
#include <memory>

namespace stowage::plugins::volumes {
namespace {

model::ObjectRef volume_bound_to(const PersistentVolume& volume, const Claim& claim) {
  auto bound = std::make_shared<PersistentVolume>(volume);
  if (!volume.claim_ref) model::set(bound->annotations, "pv.kubernetes.io/bound-by-controller", "yes");
  bound->claim_ref = {claim.ns, claim.name, claim.uid};
  bound->phase = PersistentVolume::Phase::Bound;
  return bound;
}

// This is the volume controller's part. kube-scheduler waits for it before it binds the pod.
model::ObjectRef claim_bound_to(const Claim& claim, const PersistentVolume& volume) {
  auto bound = std::make_shared<Claim>(claim);
  bound->volume_name = volume.name;
  bound->phase = Claim::Phase::Bound;
  model::set(bound->annotations, kBindCompletedAnnotation, "yes");
  return bound;
}

model::ObjectRef claim_provisioned_on(const Claim& claim, const Symbol& node) {
  auto selected = std::make_shared<Claim>(claim);
  model::set(selected->annotations, kSelectedNodeAnnotation, node);
  return selected;
}

}  // namespace

DelayedClaims::DelayedClaims(const std::vector<const Claim*>& claims, Cluster& cluster, Indices& indices)
    : indices_(indices) {
  if (claims.empty()) return;
  indices.free_volumes.catch_up(cluster, indices.locator);
  for (const Claim* claim : claims) needs_.push_back(need_of(*claim, claims.size(), cluster, indices));
  std::ranges::stable_sort(needs_, [](const Need& a, const Need& b) {
    if (a.selected_node || b.selected_node) return !b.selected_node;
    return a.claim->requested_storage < b.claim->requested_storage;
  });
}

DelayedClaims::Need DelayedClaims::need_of(const Claim& claim, std::size_t claim_count, Cluster& cluster,
                                           Indices& indices) {
  Need need{.claim = &claim,
            .storage_class = class_name(claim),
            .selected_node = find_label(claim.annotations, kSelectedNodeAnnotation)};
  if (need.selected_node == nullptr) find_volumes(need, claim_count, indices.free_volumes);

  const auto& storage_class = *cluster.objects().find<model::StorageClass>(need.storage_class);
  if (storage_class.provisioner.empty() || storage_class.provisioner == "kubernetes.io/no-provisioner") {
    return need;
  }
  need.provisioner_reach = Reach::of(storage_class);
  const auto* driver = cluster.objects().find<model::CSIDriver>(storage_class.provisioner);
  if (claim.requested_storage && driver != nullptr && driver->storage_capacity) {
    need.room_bytes = claim.requested_storage->units();
    indices.capacities.catch_up(cluster, indices.locator);
  }
  return need;
}

void DelayedClaims::find_volumes(Need& need, std::size_t claim_count, const FreeVolumes& free_volumes) {
  need.promised = free_volumes.promised_to(*need.claim);
  if (need.promised != nullptr) need.promised_reach = Reach::of(need.promised->node_affinity);
  const FreeVolumes::OfClass* of_class = free_volumes.of_class(need.storage_class);
  if (of_class == nullptr) return;
  if (!of_class->local.empty()) need.local_volumes = of_class;
  for (const FreeVolumes::Group* group : of_class->wide) {
    Volumes best;
    while (best.size() < claim_count) {
      const PersistentVolume* next = group->best_for(*need.claim, best);
      if (next == nullptr) break;
      best.push_back(next);
    }
    if (!best.empty()) need.shortlists.push_back({&group->reach, std::move(best)});
  }
}

const PersistentVolume* DelayedClaims::match(const Need& need, const engine::NodeRecord& node,
                                             std::span<const PersistentVolume* const> taken) {
  const auto is_left = [&](const PersistentVolume* volume) {
    return std::ranges::find(taken, volume) == taken.end();
  };
  if (need.promised != nullptr && is_left(need.promised)) {
    return need.promised_reach.includes(*node.node) ? need.promised : nullptr;
  }

  const PersistentVolume* best = nullptr;
  const auto offer = [&](const PersistentVolume* volume, const Reach& reach) {
    if (volume && (!best || is_smaller(*volume, *best)) && reach.includes(*node.node)) best = volume;
  };
  for (const Shortlist& shortlist : need.shortlists) {
    const auto first = std::ranges::find_if(shortlist.volumes, is_left);
    if (first != shortlist.volumes.end()) offer(*first, *shortlist.reach);
  }
  if (need.local_volumes == nullptr) return best;
  if (const auto local = need.local_volumes->local.find(node.index);
      local != need.local_volumes->local.end()) {
    for (const FreeVolumes::Group* group : local->second) {
      offer(group->best_for(*need.claim, taken), group->reach);
    }
  }
  return best;
}

// As match(), where it does not matter which volume it is.
bool DelayedClaims::has_match(const Need& need, const engine::NodeRecord& node,
                              std::span<const PersistentVolume* const> taken) {
  if (need.promised != nullptr || !need.shortlists.empty() || need.local_volumes == nullptr)
    return match(need, node, taken) != nullptr;
  const auto local = need.local_volumes->local.find(node.index);
  return local != need.local_volumes->local.end() &&
         std::ranges::any_of(local->second, [&](const FreeVolumes::Group* group) {
           return group->has_any_for(*need.claim, taken) &&
                  (group->reaches_all_its_nodes || group->reach.includes(*node.node));
         });
}

bool DelayedClaims::fit_anywhere() const {
  return std::ranges::all_of(needs_, [](const Need& need) {
    return !need.selected_node && !need.room_bytes && need.provisioner_reach.is_everywhere();
  });
}

DelayedClaims::Outcome DelayedClaims::check(const engine::NodeRecord& node) const {
  for (const Need& need : needs_) {
    if (need.selected_node != nullptr && *need.selected_node != node.name) return Outcome::no_volume;
  }
  Volumes taken;
  for (const Need& need : needs_) {
    const bool is_last = &need == &needs_.back();
    if (is_last && has_match(need, node, taken)) break;
    if (const PersistentVolume* volume = is_last ? nullptr : match(need, node, taken)) {
      taken.push_back(volume);
    } else if (!need.provisioner_reach.includes(*node.node)) {
      return Outcome::no_volume;
    } else if (need.room_bytes && !indices_.capacities.has_room(need.storage_class, *need.room_bytes, node)) {
      return Outcome::no_room;
    }
  }
  return Outcome::satisfied;
}

void DelayedClaims::write_key(KeyWriter& key) const {
  key.write(needs_.size());
  for (const Need& need : needs_) write_key(need, key);
}

void DelayedClaims::write_key(const Need& need, KeyWriter& key) const {
  key.write(need.storage_class, need.provisioner_reach.terms, need.room_bytes);
  if (need.room_bytes) key.write(indices_.capacities.generation());
  key.write(need.selected_node != nullptr, need.promised != nullptr, need.local_volumes != nullptr);
  if (need.selected_node != nullptr) key.write(*need.selected_node);
  if (need.promised != nullptr) key.write(need.promised->name, need.promised_reach.terms);
  if (need.local_volumes != nullptr) {
    const Claim& claim = *need.claim;
    key.write(claim.requested_storage, claim.access_modes, claim.volume_mode,
              claim.volume_attributes_class_name, claim.selector);
  }

  // Which volumes a group offers matters only if a claim could go without because another took its volume.
  const bool contested = needs_.size() > 1 && std::ranges::any_of(needs_, [&](const Need& other) {
                           return other.local_volumes != nullptr ||
                                  std::ranges::any_of(other.shortlists, [&](const Shortlist& list) {
                                    return list.volumes.size() < needs_.size();
                                  });
                         });
  key.write(need.shortlists.size(), contested);
  for (const Shortlist& shortlist : need.shortlists) {
    key.write(shortlist.reach->terms, shortlist.volumes.size());
    if (!contested) continue;
    for (const PersistentVolume* volume : shortlist.volumes) key.write(volume->name, volume->capacity);
  }
}

std::vector<DelayedClaims::Supply> DelayedClaims::supplies(const engine::NodeRecord& node) const {
  std::vector<Supply> found;
  Volumes taken;
  for (const Need& need : needs_) {
    const std::int64_t requested = need.claim->requested_storage.value_or(model::Quantity()).units();
    if (const PersistentVolume* volume = match(need, node, taken)) {
      taken.push_back(volume);
      found.push_back({volume->storage_class_name, requested, volume->capacity.units(), true});
    } else if (const auto* room = need.room_bytes
                                      ? indices_.capacities.find_room(need.storage_class, requested, node)
                                      : nullptr) {
      found.push_back({need.storage_class, requested, room->capacity.value_or(model::Quantity()).units()});
    }
  }
  return found;
}

void DelayedClaims::write_supplies_key(KeyWriter& key) const {
  // Names decide which of two equal volumes another claim finds taken.
  const auto write_volume = [&](const PersistentVolume* volume) {
    key.write(volume->storage_class_name, volume->capacity);
    if (needs_.size() > 1) key.write(volume->name);
  };
  for (const Need& need : needs_) {
    key.write(need.claim->requested_storage);
    if (need.promised != nullptr) write_volume(need.promised);
    for (const Shortlist& shortlist : need.shortlists) std::ranges::for_each(shortlist.volumes, write_volume);
  }
}

std::vector<model::ObjectRef> DelayedClaims::bind(const engine::NodeRecord& node) const {
  std::vector<model::ObjectRef> changed;
  std::vector<const Claim*> done;
  Volumes taken;
  for (const Need& need : needs_) {
    // A pod may name a claim twice, but the claim gets one volume.
    if (need.selected_node != nullptr || std::ranges::find(done, need.claim) != done.end()) continue;
    done.push_back(need.claim);
    if (const PersistentVolume* volume = match(need, node, taken)) {
      taken.push_back(volume);
      changed.push_back(volume_bound_to(*volume, *need.claim));
      changed.push_back(claim_bound_to(*need.claim, *volume));
    } else {
      changed.push_back(claim_provisioned_on(*need.claim, node.name));
    }
  }
  return changed;
}

}  // namespace stowage::plugins::volumes
