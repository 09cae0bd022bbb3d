#pragma once

#include <stdexcept>

namespace stowage::engine {

// A fault that ends one pod's attempt, which kube-scheduler reports with reason SchedulerError.
// The cluster stays as it was, and the batch goes on.
class AttemptError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace stowage::engine
