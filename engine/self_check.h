#pragma once

#include <string>
#include <vector>

#include "engine/classes.h"
#include "engine/context.h"

namespace stowage::engine {

// Works out afresh all that the engine keeps current, and names each difference.
std::vector<std::string> find_differences(Context& context, Classes& classes);

}  // namespace stowage::engine
