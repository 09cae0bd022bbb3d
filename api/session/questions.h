#pragma once

#include "api/triage/triage.h"
#include "model/pod.h"
#include "questions/asking.h"
#include "stowage/questions.h"

namespace stowage::api {

// As cluster-capacity asks it: of one pod that is not yet admitted, and that replaces no namesake.
Capacity capacity_of_pod(const Session& cluster, const CapacityQuestion& question, model::Pod pod);

// As capacity() and what_if(), but the changes stay, which saves the time to undo them. If one throws, some
// of them stay too.
Capacity carry_out(Session& cluster, const CapacityQuestion& question);
WhatIf carry_out(Session& cluster, const WhatIfQuestion& question);

// For what the question leaves without a node, or stuck.
FoundFixes find_fixes(const Session& cluster, WhatIfQuestion question);

questions::Loaded loaded_by(const Batch& batch, controllers::ClusterReplica& replica);

}  // namespace stowage::api
