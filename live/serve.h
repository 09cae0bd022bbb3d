#pragma once

#include "live/settings.h"

namespace stowage::live {

// Runs as a cluster's scheduler until SIGTERM or SIGINT. Throws std::runtime_error if it cannot start.
void serve(ServeOptions options);

}  // namespace stowage::live
