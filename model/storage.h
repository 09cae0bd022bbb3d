#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/node.h"
#include "model/object.h"
#include "model/quantity.h"

namespace stowage::model {

// Where a pod's volume or a PersistentVolume keeps its data. Other stands for every source that
// placement does not read.
struct VolumeSource {
  enum class Type : std::uint8_t {
    Other,
    PersistentVolumeClaim,  // id: claimName
    Ephemeral,              // The claim is named <pod>-<volume>.
    CSI,                    // id: volumeHandle; driver
    AWSElasticBlockStore,   // id: volumeID
    GCEPersistentDisk,      // id: pdName
    AzureDisk,              // id: diskURI
    AzureFile,              // id: shareName
    Cinder,                 // id: volumeID
    Portworx,               // id: volumeID
    VSphere,                // id: volumePath
    ISCSI,                  // id: iqn
    RBD,                    // id: image; pool, monitors
  };
  enum class AzureDiskKind : std::uint8_t { Managed, Shared, Dedicated };
  Type type = Type::Other;
  bool read_only = false;
  AzureDiskKind azure_disk_kind = AzureDiskKind::Managed;
  Symbol id;
  Symbol driver;
  Symbol pool;
  std::vector<Symbol> monitors;
  bool operator==(const VolumeSource&) const = default;
};

// A set of these bits.
using AccessModes = std::uint8_t;
inline constexpr AccessModes kReadWriteOnce = 1, kReadOnlyMany = 2, kReadWriteMany = 4, kReadWriteOncePod = 8;

enum class VolumeMode : std::uint8_t { Filesystem, Block };

struct PersistentVolumeClaim : ObjectOf<Kind::PersistentVolumeClaim> {
  enum class Phase : std::uint8_t { Pending, Bound, Lost };
  AccessModes access_modes = 0;
  VolumeMode volume_mode = VolumeMode::Filesystem;
  Phase phase = Phase::Pending;
  std::optional<Symbol> storage_class_name;  // The field; the beta annotation overrides it.
  Symbol volume_name;
  Symbol volume_attributes_class_name;
  std::optional<Quantity> requested_storage;
  std::optional<LabelSelector> selector;
};

struct PersistentVolume : ObjectOf<Kind::PersistentVolume> {
  enum class Phase : std::uint8_t { Pending, Available, Bound, Released, Failed };
  struct ClaimRef {
    Symbol ns;
    Symbol name;
    Symbol uid;
  };
  AccessModes access_modes = 0;
  VolumeMode volume_mode = VolumeMode::Filesystem;
  Phase phase = Phase::Pending;
  Symbol storage_class_name;  // The field; the beta annotation overrides it.
  Symbol volume_attributes_class_name;
  Quantity capacity;
  std::optional<ClaimRef> claim_ref;
  std::optional<NodeSelector> node_affinity;
  VolumeSource source;
};

struct StorageClass : ObjectOf<Kind::StorageClass> {
  Symbol provisioner;
  bool wait_for_first_consumer = false;
  std::vector<LabelSelector> allowed_topologies;  // Each term as In requirements.
};

struct CSINode : ObjectOf<Kind::CSINode> {
  struct Driver {
    Symbol name;
    std::optional<std::int32_t> allocatable_count;
    std::vector<Symbol> topology_keys = {};
  };
  std::vector<Driver> drivers;
};

struct CSIDriver : ObjectOf<Kind::CSIDriver> {
  bool storage_capacity = false;
  bool prevent_pod_scheduling_if_missing = false;
};

struct CSIStorageCapacity : ObjectOf<Kind::CSIStorageCapacity> {
  Symbol storage_class_name;
  std::optional<LabelSelector> node_topology;
  std::optional<Quantity> capacity;
  std::optional<Quantity> maximum_volume_size;
};

struct VolumeAttachment : ObjectOf<Kind::VolumeAttachment> {
  Symbol attacher;
  Symbol node_name;
  Symbol persistent_volume_name;
};

}  // namespace stowage::model
