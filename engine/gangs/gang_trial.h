#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/cluster/gang_index.h"
#include "engine/cycle/cycle.h"
#include "engine/cycle/gang_domain_filter.h"
#include "engine/gangs/shortfall.h"

namespace stowage::engine {

// A gang, with the members of one batch that could be placed.
struct Gang {
  struct Member {
    const PodRecord* pod;
    PodClass* pod_class;
    Decision* decision;
  };

  Shortfall shortfall(const Cluster& cluster) const { return {cluster, name, minimum, roles}; }

  GangName name;
  std::int64_t minimum = 0;
  std::vector<model::PodGroup::Role> roles;
  std::vector<Member> waiting;  // In queue order.
};

// Places members one after another until enough have a node. Unless it is kept, it leaves no trace.
class GangTrial {
 public:
  struct Setup {
    GangDomainFilter* domain_filter = nullptr;
    bool evicts = false;
    bool gives_up_early = false;            // As soon as too few members are left to try.
    const PlaceOptions* reports = nullptr;  // If set, it fills their explanation.
    bool message = false;                   // For the first member that fails.
  };

  // The `needed` members must get a node, and one more for each member that is evicted.
  GangTrial(SchedulerState& state, Cycle& cycle, const Gang& gang, const Shortfall& needed,
            const Setup& setup);
  ~GangTrial() { undo(); }
  GangTrial(const GangTrial&) = delete;
  GangTrial& operator=(const GangTrial&) = delete;

  const Shortfall& shortfall() const { return shortfall_; }
  // Those whose attempt ended as `unknown`. They could lower the shortfall.
  std::int64_t unknown_members() const { return unknown_members_; }
  bool has_victims() const { return has_victims_; }
  // Of the first members, as far as the trial went. One that was not needed is `untried`.
  std::span<const Decision> decisions() const { return decisions_; }

  // Places copies of the first member in the domain. It may stop early once they are more than `enough`.
  std::int64_t add_copies(GangDomainFilter& domain_filter, std::int64_t enough);

  void keep();
  void undo();

 private:
  void run(const Setup& setup);

  SchedulerState& state_;
  Cycle& cycle_;
  const Gang& gang_;
  std::optional<Cluster::Savepoint> savepoint_;
  std::size_t cursor_;
  Shortfall shortfall_;
  std::int64_t unknown_members_ = 0;
  bool has_victims_ = false;
  std::vector<Decision> decisions_;
};

}  // namespace stowage::engine
