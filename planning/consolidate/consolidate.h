#pragma once

#include "planning/planner.h"

namespace stowage::planning {

Consolidation consolidate(const Planner& planner, const ConsolidateQuestion& question);

}  // namespace stowage::planning
