#include "kube/client/backoff.h"

#include <algorithm>
#include <random>
#include <utility>

namespace stowage::kube {

Clock::duration jitter(Clock::duration delay, double share) {
  thread_local std::minstd_rand random(std::random_device{}());
  return std::chrono::duration_cast<Clock::duration>(
      delay * std::uniform_real_distribution(1.0, 1.0 + share)(random));
}

Clock::duration Backoff::next() { return jitter(std::exchange(next_, std::min(next_ * 2, most_)), 0.25); }

}  // namespace stowage::kube
