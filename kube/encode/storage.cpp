#include <array>
#include <vector>

#include "kube/encode/parts.h"
#include "kube/extender/affinity_json.h"

namespace stowage::kube::encode {
namespace {

// What the specs of claims and volumes share.
template <class ClaimOrVolume>
JsonWriter storage_spec_json(const ClaimOrVolume& object) {
  constexpr std::array<std::string_view, 4> kModes = {"ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany",
                                                      "ReadWriteOncePod"};
  std::vector<std::string_view> modes;
  for (std::size_t bit = 0; bit < kModes.size(); ++bit) {
    if ((object.access_modes >> bit & 1) != 0) modes.push_back(kModes[bit]);
  }
  return JsonWriter()
      .add_list("accessModes", modes)
      .add("volumeMode", object.volume_mode == model::VolumeMode::Block ? "Block" : "Filesystem")
      .add("storageClassName", object.storage_class_name)
      .add_unless_empty("volumeAttributesClassName", object.volume_attributes_class_name);
}

JsonWriter storage_amount_json(model::Quantity amount) { return JsonWriter().add("storage", amount.str()); }

}  // namespace

void add_fields(JsonWriter& json, const model::PersistentVolumeClaim& claim) {
  constexpr std::string_view kPhases[] = {"Pending", "Bound", "Lost"};
  JsonWriter spec = storage_spec_json(claim);
  spec.add("volumeName", claim.volume_name.empty() ? std::nullopt : std::optional(claim.volume_name));
  if (claim.requested_storage) {
    spec.add("resources", JsonWriter().add("requests", storage_amount_json(*claim.requested_storage)));
  }
  if (claim.selector && !claim.json) spec.add("selector", label_selector_json(*claim.selector));
  json.add("spec", spec)
      .add("status", JsonWriter().add("phase", kPhases[static_cast<std::size_t>(claim.phase)]));
}

void add_fields(JsonWriter& json, const model::PersistentVolume& volume) {
  constexpr std::string_view kPhases[] = {"Pending", "Available", "Bound", "Released", "Failed"};
  JsonWriter spec = storage_spec_json(volume);
  if (const auto& claim = volume.claim_ref) {
    JsonWriter reference;
    reference.add("namespace", claim->ns).add("name", claim->name);
    if (volume.phase == model::PersistentVolume::Phase::Bound) {
      reference.add("uid",
                    uid_or_made_up(model::Kind::PersistentVolumeClaim, claim->ns, claim->name, claim->uid));
    }
    spec.add("claimRef", reference);
  }
  if (!volume.json) {  // A provisioner made it.
    spec.add("capacity", storage_amount_json(volume.capacity));
    spec.add("csi", JsonWriter().add("driver", volume.source.driver).add("volumeHandle", volume.source.id));
    if (volume.node_affinity) {
      spec.add("nodeAffinity", JsonWriter().add("required", node_selector_json(*volume.node_affinity)));
    }
  }
  json.add("spec", spec)
      .add("status", JsonWriter().add("phase", kPhases[static_cast<std::size_t>(volume.phase)]));
}

// That of a new node is a copy with another topology.
void add_fields(JsonWriter& json, const model::CSIStorageCapacity& capacity) {
  if (!capacity.node_topology) return;
  json.add("nodeTopology", label_selector_json(*capacity.node_topology).add("matchLabels", nullptr));
}

}  // namespace stowage::kube::encode
