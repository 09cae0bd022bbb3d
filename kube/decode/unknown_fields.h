#pragma once

#include "kube/decode/context.h"

namespace stowage::kube::decode {

// Warns of each field of `context.root` that Kubernetes 1.34 does not have, with what was likely meant.
void warn_of_unknown_fields(DecodeContext& context, model::Kind kind);

}  // namespace stowage::kube::decode
