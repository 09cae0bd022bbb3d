#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/gangs/gang_trial.h"

namespace stowage::engine {

// One turn of a gang that Kubernetes' own GangScheduling plugin keeps together: all its waiting members are
// tried in one go, and those that fit get their nodes if they make up the minimum.
class NativeGangTurn {
 public:
  // The members that wait but cannot be tried.
  struct Absent {
    std::int64_t gated = 0;
    std::int64_t unknown = 0;
  };

  // `gang.waiting` holds the members without a node, those of higher priority first.
  NativeGangTurn(SchedulerState& state, Cycle& cycle, const PlaceOptions& options, const Gang& gang,
                 Absent absent);

  // Decides on every waiting member. Returns whether any got a node.
  bool run(bool message);

 private:
  // The decisions on the first members, as far as they were tried.
  struct Trial {
    std::vector<Decision> decisions;
    std::int64_t placed = 0;
    bool has_victims = false;
  };

  // These three decide on the members and return false if the gang is not to be tried.
  bool find_group();
  bool has_enough_members();
  bool is_modelled();

  Trial try_members(GangDomainFilter* domain_filter, bool is_final, bool message);
  bool place_anywhere(bool message);
  bool place_in_one_domain(bool message);
  std::vector<Domain> candidate_domains(const GangDomainFilter& domain_filter) const;
  bool finish(Trial trial);

  bool is_complete(const Trial& trial) const {
    return trial.placed > 0 && running_ + trial.placed >= minimum_;
  }
  bool might_preempt_as_one() const;
  std::string words_for_failure(const Trial& trial) const;
  void conclude_all(Status status, std::string message);
  void conclude_unknown(const std::string& reason);

  SchedulerState& state_;
  Cycle& cycle_;
  const PlaceOptions& options_;
  const model::Release& release_;
  const Gang& gang_;
  Absent absent_;
  const model::PodGroup* group_ = nullptr;
  std::int64_t minimum_ = 0;
  std::int64_t running_ = 0;
};

}  // namespace stowage::engine
