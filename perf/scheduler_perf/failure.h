#pragma once

#include <stdexcept>

namespace stowage::perf {

// Ends one workload, which fails: a wait timed out, or the API server would refuse a request.
class WorkloadFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Ends one workload, which is skipped: a pod needs something that stowage does not model.
class NotModelled : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace stowage::perf
