#pragma once

#include "live/context.h"

namespace stowage::live {

// Lists the API server's nodes and pods afresh, and logs how the engine's cluster and the queue differ.
void compare_with_server(const Context& context);

}  // namespace stowage::live
