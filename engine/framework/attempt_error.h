#pragma once

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "engine/cluster/types.h"

namespace stowage::engine {

// A fault that ends one pod's attempt, which kube-scheduler reports with reason SchedulerError.
// The cluster stays as it was, and the batch goes on.
class AttemptError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A filter's error on one node. In a trial of preemption it only rules out that node.
class FilterError : public AttemptError {
 public:
  using AttemptError::AttemptError;
};

// The attempt has come upon something that stowage does not model, so the pod is `unknown`.
class AttemptUnknown : public AttemptError {
 public:
  using AttemptError::AttemptError;
};

// What reserve() throws if upstream fails at PreBind. By then it has written `kept`, so those are stored.
class PreBindError : public AttemptError {
 public:
  PreBindError(const std::string& message, std::vector<ObjectRef> written)
      : AttemptError(message), kept(std::move(written)) {}

  std::vector<ObjectRef> kept;
};

}  // namespace stowage::engine
