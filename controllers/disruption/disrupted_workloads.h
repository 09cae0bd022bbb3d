#pragma once

#include <span>
#include <vector>

#include "controllers/disruption/disruption.h"

namespace stowage::controllers {

// The `workloads` rows of a disruption: those of what is applied, and after them one for each other workload
// that had a pod to move. `pending` are the pods that waited before and were left alone.
std::vector<WorkloadResult> workload_rows(const DisruptionOutcome& outcome, const model::ObjectStore& objects,
                                          std::span<const model::PodRef> pending);

}  // namespace stowage::controllers
