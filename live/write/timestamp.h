#pragma once

#include <chrono>
#include <string>

namespace stowage::live {

using WallClock = std::chrono::system_clock;

// Kubernetes' Time, in whole seconds, and its MicroTime.
std::string timestamp(WallClock::time_point time = WallClock::now());
std::string micro_timestamp(WallClock::time_point time = WallClock::now());

}  // namespace stowage::live
