#pragma once

#include <chrono>

namespace stowage::kube {

using Clock = std::chrono::steady_clock;

// Up to `share` longer than `delay`, at random, so that clients that failed together do not return together.
Clock::duration jitter(Clock::duration delay, double share);

// Delays that double after each failure.
class Backoff {
 public:
  Backoff(Clock::duration first, Clock::duration most) : first_(first), most_(most), next_(first) {}

  Clock::duration next();
  void reset() { next_ = first_; }

 private:
  Clock::duration first_;
  Clock::duration most_;
  Clock::duration next_;
};

}  // namespace stowage::kube
