#pragma once

#include "live/scheduler_parts.h"

namespace stowage::live {

// Lists the API server's nodes and pods afresh, and logs how the engine's cluster and the queue differ.
void compare_with_server(const SchedulerParts& parts);

}  // namespace stowage::live
