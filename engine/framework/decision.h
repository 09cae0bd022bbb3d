#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/cluster/types.h"

namespace stowage::engine {

enum class Status : std::uint8_t {
  untried,  // The batch was stopped first.
  placed,
  held,  // It has its node and its room, but a permit plugin holds it.
  unschedulable,
  gated,
  skipped,
  unknown,
};

struct Decision {
  // An object that an attempt changed.
  struct Reservation {
    ObjectRef before;  // Null if it is new.
    ObjectRef after;
  };
  // Kept apart, as most decisions need none of it. Equal failures share one object.
  struct Details {
    std::string message;
    // Of a pod that fits nowhere: what keeps it off the nodes that pass the most filters.
    std::string cause = {};
    bool is_error = false;        // The attempt itself failed: upstream's reason SchedulerError.
    std::vector<PodRef> victims;  // Most important first.
    Symbol nominated_node;        // Where preemption made room, or would.
    PodRef evicted_by;
    std::vector<Reservation> reserved;  // What the placement took, such as volumes and claims.
    std::vector<Reservation> changed_by_post_filter;
  };

  PodRef pod;
  Symbol node;
  Status status = Status::untried;
  std::uint32_t evaluated_nodes = 0;
  std::uint32_t feasible_nodes = 0;
  std::shared_ptr<const Details> details;

  bool has_node() const { return status == Status::placed || status == Status::held; }
};

struct FeasibleNodes {
  std::vector<Symbol> nodes;
  // Set if the pod cannot be tried at all: gated, skipped, unknown, or an error.
  std::optional<Decision> refusal;
};

}  // namespace stowage::engine
