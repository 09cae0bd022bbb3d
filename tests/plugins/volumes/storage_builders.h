#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "tests/support/fixture.h"

// Chained builders for storage objects.
namespace stowage::testing::storage {

using Source = model::VolumeSource;

inline constexpr const char* kDriver = "disk.example.com";
inline constexpr const char* kBetaZoneKey = "failure-domain.beta.kubernetes.io/zone";
inline constexpr const char* kSelectedNodeKey = "volume.kubernetes.io/selected-node";

// Starts as a free, ReadWriteOnce volume of 1Gi in the class `pool`, whose CSI handle is its name.
struct TestVolume {
  explicit TestVolume(std::string_view name);
  TestVolume& size(std::string_view amount);
  TestVolume& source(Source value);
  TestVolume& label(const Symbol& key, Symbol value);
  TestVolume& reaches(model::NodeSelectorTerm term);  // Each call adds an alternative.
  TestVolume& on(Symbol host) { return reaches(node_term({in(kHostKey, {std::move(host)})})); }
  TestVolume& in_zone(Symbol zone) { return reaches(node_term({in(kZoneKey, {std::move(zone)})})); }
  TestVolume& promised_to(Symbol claim, Symbol uid = {});
  template <class Edit>
  TestVolume& with(Edit edit) {
    edit(volume);
    return *this;
  }
  operator model::ObjectRef() const { return std::make_shared<const model::PersistentVolume>(volume); }

  model::PersistentVolume volume;
};

// Starts as an unbound, ReadWriteOnce claim for 1Gi of the class `pool`, in the namespace `default`.
struct TestClaim {
  explicit TestClaim(std::string_view name);
  TestClaim& size(std::string_view amount);
  TestClaim& of_class(Symbol name);
  TestClaim& bound_to(Symbol volume);
  TestClaim& once_per_pod();
  TestClaim& annotation(const Symbol& key, Symbol value);
  TestClaim& owned_by(Symbol pod, Symbol uid);
  template <class Edit>
  TestClaim& with(Edit edit) {
    edit(claim);
    return *this;
  }
  operator model::ObjectRef() const { return std::make_shared<const model::PersistentVolumeClaim>(claim); }

  model::PersistentVolumeClaim claim;
};

// Adds the volume and a claim of the same name, bound to each other.
void add_bound(Fixture& fixture, TestVolume volume, bool once_per_pod = false);

model::ObjectRef delayed_class(Symbol name, Symbol provisioner = "kubernetes.io/no-provisioner",
                               std::vector<LabelSelector> allowed_topologies = {});
model::ObjectRef csi_node(Symbol name, Symbol driver, std::optional<std::int32_t> limit,
                          Symbol migrated_plugins = {});
model::ObjectRef driver_with_capacity(Symbol name);
// An empty amount is absent.
model::ObjectRef capacity(Symbol name, Symbol storage_class, std::optional<LabelSelector> nodes,
                          std::string_view amount, std::string_view largest_volume = {});
model::ObjectRef attachment(Symbol name, Symbol volume, Symbol node);

}  // namespace stowage::testing::storage
