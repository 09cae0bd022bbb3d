#include "live/write/timestamp.h"

#include <absl/time/time.h>

namespace stowage::live {

std::string timestamp(WallClock::time_point time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromChrono(time), absl::UTCTimeZone());
}

std::string micro_timestamp(WallClock::time_point time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E6SZ", absl::FromChrono(time), absl::UTCTimeZone());
}

}  // namespace stowage::live
