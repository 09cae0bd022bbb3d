#pragma once

#include <string>

#include "engine/cluster/topology.h"
#include "engine/search/search.h"

namespace stowage::engine {

// Keeps pods inside one topology domain, by one more filter that runs before the profile's own.
class GangDomainFilter {
 public:
  GangDomainFilter(const Cluster& cluster, const Topology& topology, const Symbol& key);
  GangDomainFilter(const GangDomainFilter&) = delete;
  GangDomainFilter& operator=(const GangDomainFilter&) = delete;

  void move_to(Domain domain) { domain_ = domain; }
  const Topology& topology() const { return topology_; }
  Domain domain() const { return domain_; }
  const Symbol& value_of(Domain domain) const;
  // As in "rack=r7".
  std::string label() const { return key_.str() + "=" + value_of(domain_).str(); }

  // The plan with that filter. It lasts until the next call.
  const Plan& confine(const Plan& plan);
  // Lists only the nodes inside as failed, so that preemption tries no others. A message needs them all.
  void forget_outsiders(FilterResult& filtered) const;

 private:
  class DomainRule;

  const Cluster& cluster_;
  const Topology& topology_;
  Symbol key_;
  Domain domain_ = kNoDomain;
  ActivePlugin plugin_;
  PreparedRule prepared_;
  Plan plan_;
};

}  // namespace stowage::engine
