#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "engine/cluster/cluster.h"

namespace stowage::engine {

// What reserve() throws to make the pod unschedulable, where an AttemptError would make it an error.
class ReserveRefused : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Permit {
  enum class Answer : std::uint8_t { allow, hold, reject };
  Answer answer = Answer::allow;
  std::string message;
};

// The role of a rule at upstream's Reserve and Permit. By then the node is chosen and any victims have left
// it, but the pod is not yet on it.
class Reserver {
 public:
  // Returns new versions of the objects, of any kind, that the placement takes. The engine stores them.
  virtual std::vector<ObjectRef> reserve(const PodRecord& pod, const NodeView& node) const = 0;
  // Called if some plugin's reserve() or permit() then fails.
  virtual void unreserve(const PodRecord& /*pod*/, const NodeView& /*node*/) const noexcept {}
  virtual Permit permit(const PodRecord& /*pod*/, const NodeView& /*node*/) const { return {}; }

 protected:
  ~Reserver() = default;
};

}  // namespace stowage::engine
