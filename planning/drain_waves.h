#pragma once

#include "planning/planner.h"

namespace stowage::planning {

DrainPlan plan_waves(const Planner& planner, const DrainQuestion& question);

}  // namespace stowage::planning
