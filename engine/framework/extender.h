#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "engine/cluster/types.h"
#include "engine/framework/attempt_error.h"

namespace stowage::engine {

// A service outside the scheduler that has a say in each attempt.
//
// Calls throw AttemptError, with a message that names the extender and the verb; the engine decides
// whether to ignore it. Several threads may call at once.
class Extender {
 public:
  struct Rejection {
    std::size_t position;  // In the list that was sent.
    std::string reason;
    bool unresolvable = false;
  };
  struct Filtered {
    std::vector<std::size_t> kept;  // Positions in the list that was sent, each at most once.
    std::vector<Rejection> rejected;
    bool returned_objects = false;  // Upstream then scores those objects, which have no pods or images.
  };
  struct Victims {
    const Node* node = nullptr;
    std::vector<const Pod*> pods;
    std::int64_t budget_violations = 0;
    std::vector<const Pod*> residents;  // Every pod on the node: a reply may name any of them.
  };

  virtual ~Extender() = default;

  virtual const model::ExtenderConfig& config() const = 0;
  virtual bool is_interested(const Pod& pod) const = 0;

  // The engine calls each of these only if its verb is configured.
  virtual Filtered filter(const Pod& pod, std::span<const Node* const> nodes) const = 0;
  // One score for each node, not yet weighted.
  virtual std::vector<std::int64_t> prioritize(const Pod& pod, std::span<const Node* const> nodes) const = 0;
  // The candidates that remain, with the victims that the reply names for each, perhaps none.
  virtual std::vector<Victims> preempt(const Pod& pod, const std::vector<Victims>& candidates) const = 0;
};

}  // namespace stowage::engine
