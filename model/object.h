#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <string_view>

#include "model/labels.h"
#include "model/symbol.h"

namespace stowage::model {

enum class Kind : std::uint8_t {
  Node,
  Pod,
  Namespace,
  Service,
  ReplicationController,
  ReplicaSet,
  StatefulSet,
  Deployment,
  DaemonSet,
  Job,
  CronJob,
  PodDisruptionBudget,
  PriorityClass,
  RuntimeClass,
  LimitRange,
  ResourceQuota,
  PersistentVolume,
  PersistentVolumeClaim,
  StorageClass,
  CSINode,
  CSIDriver,
  CSIStorageCapacity,
  VolumeAttachment,
  HorizontalPodAutoscaler,
  ControllerRevision,
  DeviceClass,
  ResourceSlice,
  ResourceClaim,
  ResourceClaimTemplate,
  DeviceTaintRule,
  PodGroup,         // scheduling.x-k8s.io
  VolcanoPodGroup,  // scheduling.volcano.sh
  OlderPodGroup,    // scheduling.sigs.k8s.io
  KaiPodGroup,      // scheduling.run.ai
  NativePodGroup,   // scheduling.k8s.io, as is the next.
  NativeWorkload,   // It holds the pod groups in the one release that has no PodGroup.
};
inline constexpr std::size_t kKindCount = static_cast<std::size_t>(Kind::NativeWorkload) + 1;

// Whether it is of resource.k8s.io, which a cluster before 1.34 may well lack.
inline bool is_device_kind(Kind kind) { return kind >= Kind::DeviceClass && kind <= Kind::DeviceTaintRule; }

struct KindInfo {
  std::string_view name;  // As in a manifest.
  std::string_view api_version;
  std::string_view plural;
  bool namespaced;
};
const KindInfo& info(Kind kind);

// Seconds since 1970, the precision that Kubernetes stores.
using Time = std::int64_t;
// Stands for an absent time, and sorts after every real one.
inline constexpr Time kNoTime = std::numeric_limits<Time>::max() / 2;

struct OwnerReference {
  Symbol api_version;
  Symbol kind;
  Symbol name;
  Symbol uid;
  bool operator==(const OwnerReference&) const = default;
};

// What every Kubernetes object has. An object does not change once it is shared as `const`.
struct Object {
  explicit Object(Kind object_kind) : kind(object_kind) {}

  Kind kind;
  bool terminating = false;  // It has a deletionTimestamp.
  bool applied = false;      // It came from an input that is about to be applied, not from the state.
  Symbol ns;                 // Empty for a kind without namespaces.
  Labels labels;
  Symbol name;
  Symbol uid;
  Time created = kNoTime;
  Labels annotations;
  std::shared_ptr<const OwnerReference> controller;  // The owner with `controller: true`.
  std::shared_ptr<const std::string> json;           // The whole object, kept only for extenders.

  // "namespace/name", or the name alone.
  std::string full_name() const;
};

using ObjectRef = std::shared_ptr<const Object>;

// The base of a struct that models exactly one kind.
template <Kind K>
struct ObjectOf : Object {
  static constexpr Kind kKind = K;
  ObjectOf() : Object(K) {}
};

// A value that copies share until one of them is edited. Replicas share their spec this way.
template <class T>
class Shared {
 public:
  // It owns nothing until it is edited, since most are replaced at once.
  Shared() {
    static T empty;
    value_ = std::shared_ptr<T>(std::shared_ptr<T>(), &empty);
  }
  const T& operator*() const { return *value_; }
  const T* operator->() const { return value_.get(); }
  bool is_shared() const { return value_.use_count() != 1; }
  T& edit() {
    if (is_shared()) value_ = std::make_shared<T>(*value_);
    return *value_;
  }

 private:
  std::shared_ptr<T> value_;
};

}  // namespace stowage::model
