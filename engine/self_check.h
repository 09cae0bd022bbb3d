#pragma once

#include <string>
#include <vector>

#include "engine/cache/classes.h"
#include "engine/cache/scheduler_state.h"

namespace stowage::engine {

// Works out afresh all that the engine keeps current, and names each difference.
std::vector<std::string> find_differences(SchedulerState& state, Classes& classes);

}  // namespace stowage::engine
