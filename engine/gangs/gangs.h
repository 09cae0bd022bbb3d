#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "engine/gangs/domain_chooser.h"
#include "engine/gangs/gang_trial.h"

namespace stowage::engine {

// The gangs of one batch. Each is placed whole or not at all, at the turn of its first waiting member.
class Gangs {
 public:
  Gangs(SchedulerState& state, Cycle& cycle, const PlaceOptions& options)
      : state_(state), cycle_(cycle), options_(options), domain_chooser_(state, cycle) {}

  // Call in queue order for each pod that is in a gang.
  void enlist(const Gang::Member& member);
  // False for a member that cannot be tried at all, such as a gated one.
  bool has(const PodRecord& pod) const { return gang_by_member_.contains(&pod); }

  void begin_pass() { ++pass_; }
  // Decides on this member, and perhaps on others of its gang. Returns whether any got a node.
  bool take_turn(const Gang::Member& member, bool message);

 private:
  struct State : Gang {
    std::string fault;       // Why its minimum is not known.
    std::string unmodelled;  // Why stowage cannot judge it.
    Symbol topology_key;
    std::unique_ptr<GangDomainFilter> domain_filter;
    std::int64_t gated = 0;
    std::int64_t skipped = 0;
    std::int64_t unknown = 0;
    std::size_t failed_in_pass = 0;
    // It has its minimum and its domain while the cluster has this many pods, which only evictions change.
    std::optional<std::size_t> complete_at;
    bool is_read = false;
  };

  bool take_native_turn(State& gang, bool message);
  void read_declaration(State& gang);
  void read_minimum(State& gang);
  // Fails the gang, and returns false, if it could not have its minimum even if every member fitted.
  bool has_enough_members(State& gang, const Shortfall& needed);
  // Where its members run already, in order of value. Empty without a topology key.
  std::vector<Domain> occupied_domains(const State& gang) const;
  std::vector<Domain> live_domains(const State& gang) const;
  // Returns whether the gang now has its minimum.
  bool complete(State& gang, bool message);
  bool place_together(State& gang, const Shortfall& needed, const std::vector<Domain>& domains, bool message);
  void await_evictions(State& gang, GangTrial& trial);
  void fail(State& gang, std::int64_t shortfall, const std::string& reason,
            std::int64_t unknown_in_trial = 0);
  void drop_idle_nominations(const State& gang);

  SchedulerState& state_;
  Cycle& cycle_;
  const PlaceOptions& options_;
  std::unordered_map<GangName, State, GangName::Hash> gangs_;
  std::unordered_map<const PodRecord*, State*> gang_by_member_;
  DomainChooser domain_chooser_;
  std::size_t pass_ = 0;
};

}  // namespace stowage::engine
