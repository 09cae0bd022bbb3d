#pragma once

#include <map>
#include <vector>

#include "engine/scheduler.h"
#include "tests/plain/attempt.h"

// Of the engine, only the names of options and statuses are used here.
namespace stowage::plain {

struct Result {
  engine::Status status = engine::Status::untried;
  Finding finding;
  PodRef evicted_by;
  bool in_gang = false;  // The words for a gang's failure are stowage's own, and are not modelled.
};
using Results = std::map<ObjectName, Result>;

struct GangName {
  Kind declarer;  // Pod stands for Kueue, which has no object.
  ObjectName name;
  bool operator==(const GangName&) const = default;
};

std::optional<GangName> gang_of(const Pod& pod);

const model::Profile* profile_for(const model::Configuration& configuration, const Pod& pod);

// Orders the pods, tries them in passes, and commits each decision. Gangs need Preemption::evict.
Results place(World& world, const model::Configuration& configuration, std::vector<ObjectName> pods,
              const engine::PlaceOptions& options);

}  // namespace stowage::plain
