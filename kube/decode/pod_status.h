#pragma once

#include "kube/decode/context.h"
#include "model/pod.h"

namespace stowage::kube::decode {

// For a pod whose spec has been read. The API server checks little of a status, so this takes any phase,
// negative amounts, and repeated conditions and container statuses, and reads them as kube-scheduler does.
void read_pod_status(DecodeContext& context, Value object, model::Pod& pod);

}  // namespace stowage::kube::decode
