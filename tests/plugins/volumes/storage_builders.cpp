#include "tests/plugins/volumes/storage_builders.h"

#include <utility>

namespace stowage::testing::storage {
namespace {

template <class T>
std::shared_ptr<T> named(Symbol name) {
  auto object = std::make_shared<T>();
  model::Object& metadata = *object;
  metadata.name = std::move(name);
  return object;
}

}  // namespace

TestVolume::TestVolume(std::string_view name) {
  volume.name = Symbol(name);
  volume.access_modes = model::kReadWriteOnce;
  volume.phase = model::PersistentVolume::Phase::Available;
  volume.storage_class_name = "pool";
  volume.source = {.type = Source::Type::CSI, .id = volume.name, .driver = kDriver};
  size("1Gi");
}

TestVolume& TestVolume::size(std::string_view amount) {
  volume.capacity = quantity(amount);
  return *this;
}

TestVolume& TestVolume::source(Source value) {
  volume.source = std::move(value);
  return *this;
}

TestVolume& TestVolume::label(const Symbol& key, Symbol value) {
  model::set(volume.labels, key, std::move(value));
  return *this;
}

TestVolume& TestVolume::reaches(model::NodeSelectorTerm term) {
  if (!volume.node_affinity) volume.node_affinity.emplace();
  volume.node_affinity->terms.push_back(std::move(term));
  return *this;
}

TestVolume& TestVolume::promised_to(Symbol claim, Symbol uid) {
  volume.claim_ref = {"default", std::move(claim), std::move(uid)};
  return *this;
}

TestClaim::TestClaim(std::string_view name) {
  claim.ns = "default";
  claim.name = Symbol(name);
  claim.access_modes = model::kReadWriteOnce;
  of_class("pool").size("1Gi");
}

TestClaim& TestClaim::size(std::string_view amount) {
  claim.requested_storage = quantity(amount);
  return *this;
}

TestClaim& TestClaim::of_class(Symbol name) {
  claim.storage_class_name = std::move(name);
  return *this;
}

TestClaim& TestClaim::bound_to(Symbol volume) {
  claim.volume_name = std::move(volume);
  claim.phase = model::PersistentVolumeClaim::Phase::Bound;
  return annotation("pv.kubernetes.io/bind-completed", "yes");
}

TestClaim& TestClaim::once_per_pod() {
  claim.access_modes = model::kReadWriteOncePod;
  return *this;
}

TestClaim& TestClaim::annotation(const Symbol& key, Symbol value) {
  model::set(claim.annotations, key, std::move(value));
  return *this;
}

TestClaim& TestClaim::owned_by(Symbol pod, Symbol uid) {
  claim.controller = std::make_shared<model::OwnerReference>(
      model::OwnerReference{"v1", "Pod", std::move(pod), std::move(uid)});
  return *this;
}

void add_bound(Fixture& fixture, TestVolume volume, bool once_per_pod) {
  const Symbol name = volume.volume.name;
  TestClaim claim = TestClaim(name.view()).bound_to(name);
  fixture.add(volume.promised_to(name)).add(once_per_pod ? claim.once_per_pod() : claim);
}

model::ObjectRef delayed_class(Symbol name, Symbol provisioner,
                               std::vector<LabelSelector> allowed_topologies) {
  auto object = named<model::StorageClass>(std::move(name));
  object->provisioner = std::move(provisioner);
  object->wait_for_first_consumer = true;
  object->allowed_topologies = std::move(allowed_topologies);
  return object;
}

model::ObjectRef csi_node(Symbol name, Symbol driver, std::optional<std::int32_t> limit,
                          Symbol migrated_plugins) {
  auto object = named<model::CSINode>(std::move(name));
  object->drivers.push_back({std::move(driver), limit});
  object->annotations.push_back(
      {"storage.alpha.kubernetes.io/migrated-plugins", std::move(migrated_plugins)});
  return object;
}

model::ObjectRef driver_with_capacity(Symbol name) {
  auto object = named<model::CSIDriver>(std::move(name));
  object->storage_capacity = true;
  return object;
}

model::ObjectRef capacity(Symbol name, Symbol storage_class, std::optional<LabelSelector> nodes,
                          std::string_view amount, std::string_view largest_volume) {
  auto object = named<model::CSIStorageCapacity>(std::move(name));
  object->ns = "default";
  object->storage_class_name = std::move(storage_class);
  object->node_topology = std::move(nodes);
  if (!amount.empty()) object->capacity = quantity(amount);
  if (!largest_volume.empty()) object->maximum_volume_size = quantity(largest_volume);
  return object;
}

model::ObjectRef attachment(Symbol name, Symbol volume, Symbol node) {
  auto object = named<model::VolumeAttachment>(std::move(name));
  object->attacher = kDriver;
  object->persistent_volume_name = std::move(volume);
  object->node_name = std::move(node);
  return object;
}

}  // namespace stowage::testing::storage
