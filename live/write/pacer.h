#pragma once

#include <chrono>

#include "kube/client/event_loop.h"

namespace stowage::live {

// Spaces out reports that only bring an earlier one up to date. One new node can change the message of every
// pod that waits, and a burst of such writes would slow the API server for the pods that can be bound.
class Pacer {
 public:
  bool is_ready() const { return !is_pausing_; }
  void pause(kube::EventLoop& loop) {
    is_pausing_ = true;
    loop.after(std::chrono::milliseconds(50), [this] { is_pausing_ = false; });
  }

 private:
  bool is_pausing_ = false;
};

}  // namespace stowage::live
