#pragma once

#include <cstdint>

#include "engine/scheduler.h"
#include "model/resource_claim.h"
#include "perf/scheduler_perf/workload.h"

namespace stowage::perf {

// The slice that upstream's test driver publishes for a node.
Draft test_driver_slice(const op::CreateResourceDriver& op, const Symbol& node);

// The claim with devices from one of the nodes that can serve it, and with no user. `choice` picks the node.
// Null if no node can. The cluster is left as it was.
model::ResourceClaimRef allocated_for_nobody(engine::Scheduler& scheduler, const model::ResourceClaim& claim,
                                             const Symbol& scheduler_name, std::uint64_t choice);

}  // namespace stowage::perf
