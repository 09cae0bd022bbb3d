#pragma once

#include <vector>

#include "controllers/apply/apply_plan.h"

namespace stowage::controllers {

// Corrects the rows of the plan's `expanded` workloads for their pods that have no node.
// Takes out of `decisions`, and returns, the pods that an ordered one would never have made.
std::vector<model::PodRef> report_expanded(const ApplyPlan& plan, std::vector<engine::Decision>& decisions,
                                           std::vector<WorkloadResult>& rows);

}  // namespace stowage::controllers
