#pragma once

#include <cstdint>

#include "kube/input/value.h"
#include "live/watch/pod_facts.h"
#include "model/object.h"

namespace stowage::live {

// The little that the live scheduler keeps of every object, beside what the engine keeps.
struct Record {
  model::Symbol uid;
  model::Symbol version;
  std::uint64_t digest = 0;  // Of the fields that can decide whether a pod fits. A heartbeat leaves it alone.
  model::Symbol node;        // Of a pod: where it is. Of a claim: the node selected for provisioning.
  model::Symbol bound_to;    // Of a volume: its claim, as namespace/name. Of a claim: its volume.
  bool terminating = false;
  bool bound = false;  // Of a claim.
};

Record make_record(model::Kind kind, kube::Value object);

inline constexpr std::string_view kSelectedNodeAnnotation = "volume.kubernetes.io/selected-node";

}  // namespace stowage::live
