#pragma once

#include <vector>

#include "kube/json/writer.h"
#include "questions/comparison.h"

namespace stowage::api {

// The field `pods` of `compare`, with each pod's row of `place` under `from` and `to`.
void add_changed_pods(kube::JsonWriter& json, const std::vector<questions::ChangedPod>& changes);

}  // namespace stowage::api
