#include "controllers/volumes/claim_binder.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "model/names.h"
#include "plugins/volumes/claims.h"
#include "plugins/volumes/migration.h"

namespace stowage::controllers {
namespace {

using plugins::volumes::class_name;

bool volume_suits(const model::PersistentVolume& volume, const model::PersistentVolumeClaim& claim) {
  return !volume.terminating && volume.capacity >= claim.requested_storage.value_or(model::Quantity()) &&
         (claim.access_modes & ~volume.access_modes) == 0 && volume.volume_mode == claim.volume_mode &&
         volume.volume_attributes_class_name == claim.volume_attributes_class_name;
}

bool is_promised_to(const model::PersistentVolume& volume, const model::PersistentVolumeClaim& claim) {
  const auto& holder = volume.claim_ref;
  return holder && holder->ns == claim.ns && holder->name == claim.name &&
         (holder->uid.empty() || holder->uid == claim.uid);
}

model::Symbol csi_driver_of(const model::StorageClass& storage_class) {
  const auto* in_tree = plugins::volumes::find_in_tree_plugin(storage_class.provisioner);
  return in_tree != nullptr && !in_tree->csi_driver.empty() ? model::Symbol(in_tree->csi_driver)
                                                            : storage_class.provisioner;
}

// The labels by which a driver tells where its volumes can go. If no node lists it, it may well be the zone.
std::vector<model::Symbol> topology_keys_of(const model::Symbol& driver, const model::ObjectStore& objects) {
  for (const auto& [name, object] : objects.all(model::Kind::CSINode)) {
    for (const model::CSINode::Driver& listed : static_cast<const model::CSINode&>(*object).drivers) {
      if (listed.name == driver) return listed.topology_keys;
    }
  }
  return {plugins::volumes::kZoneLabel};
}

}  // namespace

void ClaimBinder::bind(Claim& claim, kube::Warnings& warnings) {
  index_volumes();
  Volume volume = claim.volume_name.empty() ? promised_volume(claim) : named_volume(claim);
  if (!volume && claim.volume_name.empty()) {
    const auto* storage_class = cluster_.objects().find<model::StorageClass>(class_name(claim));
    if (storage_class != nullptr && storage_class->wait_for_first_consumer) return;
    volume = take_free_volume(claim);
    if (!volume && storage_class != nullptr) volume = provision(claim, *storage_class, warnings);
  }
  if (!volume) return;

  auto bound = std::make_shared<model::PersistentVolume>(*volume);
  bound->claim_ref = {claim.ns, claim.name, claim.uid};
  bound->phase = model::PersistentVolume::Phase::Bound;
  cluster_.put(std::move(bound));
  claim.volume_name = volume->name;
  claim.phase = Claim::Phase::Bound;
  model::set(claim.annotations, plugins::volumes::kBindCompletedAnnotation, "yes");
}

void ClaimBinder::index_volumes() {
  if (std::exchange(is_indexed_, true)) return;
  for (const auto& [name, object] : cluster_.objects().all(model::Kind::PersistentVolume)) {
    const Volume volume = std::static_pointer_cast<const model::PersistentVolume>(object);
    if (volume->claim_ref) {
      if (volume->claim_ref->uid.empty())
        promised_.insert({{volume->claim_ref->ns, volume->claim_ref->name}, volume});
    } else if (volume->phase == model::PersistentVolume::Phase::Available) {
      free_[{class_name(*volume), volume->capacity, volume->name}] = volume;
    }
  }
}

// The scheduler binds volumes too, so the index may be behind.
bool ClaimBinder::is_current(const Volume& volume) const {
  return cluster_.objects().find<model::PersistentVolume>(volume->name) == volume.get();
}

ClaimBinder::Volume ClaimBinder::named_volume(const Claim& claim) const {
  const auto* volume = cluster_.objects().find<model::PersistentVolume>(claim.volume_name);
  if (volume == nullptr) return nullptr;
  const bool is_free =
      !volume->claim_ref && volume_suits(*volume, claim) && class_name(*volume) == class_name(claim);
  return is_free || is_promised_to(*volume, claim) ? std::make_shared<model::PersistentVolume>(*volume)
                                                   : nullptr;
}

ClaimBinder::Volume ClaimBinder::promised_volume(const Claim& claim) const {
  const auto [first, last] = promised_.equal_range({claim.ns, claim.name});
  const auto found = std::find_if(first, last, [&](const auto& entry) {
    return is_current(entry.second) && volume_suits(*entry.second, claim);
  });
  return found != last ? found->second : nullptr;
}

ClaimBinder::Volume ClaimBinder::take_free_volume(const Claim& claim) {
  const model::Symbol wanted = class_name(claim);
  auto at = free_.lower_bound({wanted, claim.requested_storage.value_or(model::Quantity()), {}});
  for (; at != free_.end() && std::get<0>(at->first) == wanted; ++at) {
    const Volume& volume = at->second;
    if (!volume_suits(*volume, claim) || (claim.selector && !claim.selector->matches(volume->labels)))
      continue;
    if (is_current(volume)) return free_.extract(at).mapped();
  }
  return nullptr;
}

ClaimBinder::Volume ClaimBinder::provision(const Claim& claim, const model::StorageClass& storage_class,
                                           kube::Warnings& warnings) {
  // Provisioners refuse a claim that has a selector.
  if (storage_class.provisioner == "kubernetes.io/no-provisioner" || claim.selector) return nullptr;
  auto volume = std::make_shared<model::PersistentVolume>();
  volume->name = model::Symbol("pvc-" + model::made_up_uid(claim));
  volume->applied = true;
  volume->access_modes = claim.access_modes;
  volume->volume_mode = claim.volume_mode;
  volume->storage_class_name = storage_class.name;
  volume->volume_attributes_class_name = claim.volume_attributes_class_name;
  volume->capacity = claim.requested_storage.value_or(model::Quantity());
  volume->source = {
      .type = model::VolumeSource::Type::CSI, .id = volume->name, .driver = csi_driver_of(storage_class)};
  for (const model::LabelSelector& allowed : storage_class.allowed_topologies) {
    if (!volume->node_affinity) volume->node_affinity.emplace();
    volume->node_affinity->terms.push_back({.match_expressions = allowed.requirements});
  }
  if (may_choose_zone(storage_class)) {
    warnings.add(
        "zone of " + storage_class.name.str(),
        fmt::format("StorageClass {} binds claims such as {} at once, in a zone that its provisioner "
                    "chooses; the answer assumes one that suits their pods",
                    storage_class.name.view(), claim.full_name()));
  }
  return volume;
}

bool ClaimBinder::may_choose_zone(const model::StorageClass& storage_class) {
  const auto [known, is_new] = chooses_zone_.try_emplace(storage_class.name, false);
  if (!is_new) return known->second;
  const std::vector<model::LabelSelector>& allowed = storage_class.allowed_topologies;
  std::vector<model::Symbol> keys = topology_keys_of(csi_driver_of(storage_class), cluster_.objects());
  for (const model::LabelSelector& term : allowed) {
    for (const model::Requirement& requirement : term.requirements) keys.push_back(requirement.key);
  }
  std::map<model::Symbol, std::set<model::Symbol>> values;
  cluster_.renumber();
  for (const engine::NodeRecord* node : cluster_.nodes()) {
    const auto allows = [&](const model::LabelSelector& term) { return term.matches(node->node->labels); };
    if (!node->live || (!allowed.empty() && std::ranges::none_of(allowed, allows))) continue;
    for (const model::Symbol& key : keys) {
      if (const model::Symbol* value = find(node->node->labels, key)) values[key].insert(*value);
    }
  }
  known->second = std::ranges::any_of(values, [](const auto& entry) { return entry.second.size() > 1; });
  return known->second;
}

}  // namespace stowage::controllers
