#pragma once

#include "planning/planner.h"

namespace stowage::planning {

Provision provision(const Planner& planner);

}  // namespace stowage::planning
