#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/failure/eviction_bounds.h"
#include "engine/failure/room_trials.h"
#include "engine/search/search.h"

namespace stowage::engine {

struct BoundedSearchResult {
  enum class Outcome : std::uint8_t {
    found,
    no_candidate,
    undecided,  // It ran out of trials, or met a node that only a full diagnosis can report.
  };
  Outcome outcome = Outcome::no_candidate;
  Candidate cheapest;
  std::size_t trials = 0;  // Those that ran the filters.
};

// Whether the attempt needs nothing of preemption but its cheapest candidate among all nodes.
bool may_search_by_bounds(const SchedulerState& state, const Plan& plan, const FilterResult& filtered);

// Finds that candidate by branch and bound: it tries only the nodes whose bound beats the best so far.
BoundedSearchResult search_by_bounds(SchedulerState& state, const Plan& plan, const PodRecord& pod,
                                     const FilterResult& filtered, EvictionBounds& bounds,
                                     RoomTrials& room_trials, std::size_t most_trials);

}  // namespace stowage::engine
