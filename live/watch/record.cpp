#include "live/watch/record.h"

#include <bit>
#include <functional>

namespace stowage::live {
namespace {

using kube::Value;
using model::Kind;

class ValueDigest {
 public:
  ValueDigest& add(Value value) {
    if (value.is_object()) {
      for (const auto [key, member] : value.members()) mix(key).add(member);
    } else if (value.is_array()) {
      for (const Value item : value.items()) add(item);
    } else if (value.is_string()) {
      return mix(value.string());
    } else if (value) {
      return mix(value.json());
    }
    return mix({});
  }
  std::uint64_t get() const { return hash_; }

 private:
  ValueDigest& mix(std::string_view text) {
    hash_ = (std::rotl(hash_, 23) ^ std::hash<std::string_view>()(text)) * 0x9e3779b97f4a7c15;
    return *this;
  }

  std::uint64_t hash_ = 0;
};

void add_granted_resources(ValueDigest& digest, Value status) {
  for (const Value containers : {status["containerStatuses"], status["initContainerStatuses"]}) {
    for (const Value each : containers.items()) digest.add(each["resources"]).add(each["allocatedResources"]);
  }
}

std::uint64_t digest_of(Kind kind, Value object, bool has_node) {
  const Value metadata = object["metadata"];
  const Value spec = object["spec"];
  const Value status = object["status"];
  ValueDigest digest;
  digest.add(metadata["labels"]);
  switch (kind) {
    case Kind::Node:
      return digest.add(spec["taints"]).add(spec["unschedulable"]).add(status["allocatable"]).get();
    case Kind::Pod:
      if (!has_node) digest.add(metadata["annotations"]).add(status["resourceClaimStatuses"]);
      // A resize frees room only when the status shows it. A pod that was never edited has had none.
      if (metadata["generation"].integer() > 1) add_granted_resources(digest, status);
      if (has_finished(object)) digest.add(status["phase"]);
      return digest.add(spec).add(metadata["deletionTimestamp"]).get();
    case Kind::Namespace:
      return digest.get();
    case Kind::Service:
    case Kind::ReplicationController:
    case Kind::ReplicaSet:
    case Kind::StatefulSet:
      return digest.add(spec["selector"]).get();
    case Kind::PodGroup:
    case Kind::VolcanoPodGroup:
    case Kind::OlderPodGroup:
    case Kind::KaiPodGroup:
      return digest.add(spec).get();
    default:
      return digest.add(metadata["resourceVersion"]).get();
  }
}

}  // namespace

Record make_record(Kind kind, Value object) {
  const Value metadata = object["metadata"];
  const Value spec = object["spec"];
  Record record{.uid = model::Symbol(metadata.required("uid").string()),
                .version = model::Symbol(metadata["resourceVersion"].string()),
                .terminating = !metadata["deletionTimestamp"].is_null()};
  if (kind == Kind::Pod) {
    record.node = model::Symbol(spec["nodeName"].string());
  } else if (kind == Kind::PersistentVolumeClaim) {
    const Value annotations = metadata["annotations"];
    record.node = model::Symbol(annotations[kSelectedNodeAnnotation].string());
    record.bound_to = model::Symbol(spec["volumeName"].string());
    record.bound = !record.bound_to.empty() && annotations["pv.kubernetes.io/bind-completed"];
  } else if (const Value claim = spec["claimRef"]; claim && kind == Kind::PersistentVolume) {
    record.bound_to =
        model::Symbol(std::string(claim["namespace"].string()).append("/").append(claim["name"].string()));
  }
  record.digest = digest_of(kind, object, !record.node.empty());
  return record;
}

}  // namespace stowage::live
