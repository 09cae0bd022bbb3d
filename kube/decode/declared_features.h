#pragma once

#include "kube/decode/context.h"
#include "model/node.h"

namespace stowage::kube::decode {

// Of a node's `status.declaredFeatures`.
model::DeclaredFeatures read_declared_features(DecodeContext& context, Value list);
// The features that a node must declare to run a pod with this spec.
model::DeclaredFeatures read_needed_features(DecodeContext& context, Value pod_spec);

}  // namespace stowage::kube::decode
