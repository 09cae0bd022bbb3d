#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "engine/gangs/copies_per_node.h"
#include "engine/gangs/gang_trial.h"

namespace stowage::engine {

// How a gang fares in one domain.
struct DomainChoice {
  Domain domain = kNoDomain;
  std::int64_t shortfall = 0;
  std::int64_t room = 0;  // For further copies of the first member.
};

// Finds the topology domain for each gang of one batch.
class DomainChooser {
 public:
  DomainChooser(SchedulerState& state, Cycle& cycle) : state_(state), cycle_(cycle) {}

  // The domain for a gang or, if none fits, the one that came closest.
  DomainChoice choose(const Gang& gang, const Shortfall& needed, std::span<const Domain> domains,
                      GangTrial::Setup setup);

 private:
  // Gangs of one shape fare alike in a domain for as long as its nodes stay as they are.
  struct GangShape {
    std::uintptr_t topology;
    std::int64_t needed;
    std::vector<std::pair<std::uintptr_t, std::int32_t>> members;  // The class and priority of each.
    auto operator<=>(const GangShape&) const = default;
  };
  struct Trial {
    DomainChoice choice;         // Has no domain until it is known.
    bool is_room_exact = false;  // Or counting stopped early.
    std::uint64_t turn = 0;
  };
  using Trials = std::vector<Trial>;  // By domain.

  void note_changed_domains();
  // Null if a trial of this gang depends on more than the nodes of its domain.
  Trials* earlier_trials(const Gang& gang, const Shortfall& needed, const Topology& topology);

  SchedulerState& state_;
  Cycle& cycle_;
  CopiesPerNode copies_per_node_;
  std::map<GangShape, Trials> trials_;
  std::uint64_t turn_ = 0;  // Counts the calls of choose().
  std::map<const Topology*, std::vector<std::uint64_t>> changed_before_turn_;  // By domain.
  Version version_ = 0;  // Of the pods' journal, after the last turn.
};

}  // namespace stowage::engine
