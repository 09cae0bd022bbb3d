#pragma once

#include <vector>

#include "api/triage/triage.h"
#include "kube/json/writer.h"

namespace stowage::api {

// The field `causes`.
void add_causes(kube::JsonWriter& json, const Triage& triage, const Placements& rows);
// The field `fixes`, unless they are null.
void add_fixes(kube::JsonWriter& json, const std::vector<Fix>* fixes);

}  // namespace stowage::api
