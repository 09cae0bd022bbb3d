#pragma once

#include <bitset>
#include <cstdint>
#include <vector>

#include "engine/cluster/node_set.h"
#include "engine/cluster/topology.h"

namespace stowage::engine {

class Cohorts;
class PrefetchList;

// A count for each domain of a topology, with the set operations that filters and scores need.
//
// A coarse topology, such as zones, keeps an array of sums. A fine one, such as hosts, starts with a short
// list of the sums that are not 0, since most selectors match few pods. Once that is full it gets an array
// and, for each k, the set of nodes whose sum is greater than k.
class DomainSums {
 public:
  explicit DomainSums(const Topology& topology);

  // `delta` is 1 or -1.
  void add(Domain domain, int delta);
  // The topology has put that index into another domain.
  void follow_domain_of(NodeIndex node);

  const Topology& topology() const { return topology_; }
  std::int64_t total() const { return total_; }
  std::size_t occupied_domains() const { return occupied_; }
  std::int32_t of(Domain domain) const {
    if (!sums_.empty()) return domain == kNoDomain ? 0 : sums_[domain];
    if (!may_be_listed_[domain % kHashedDomains]) return 0;
    for (const Entry& entry : few_) {
      if (entry.domain == domain) return entry.sum;
    }
    return 0;
  }
  // 0 for a node in no domain.
  std::int32_t at(NodeIndex node) const { return of(topology_.domain_of(node)); }
  // The least of the sums that are not 0, leaving one domain out. The largest int32 if there is none.
  std::int32_t least_occupied(Domain except = kNoDomain) const;

  // While the sums are a list, at() is slow for many nodes. Then add_listed_to() adds `weight` times each
  // node's sum to the element of its index.
  bool is_listed() const { return sums_.empty(); }
  void add_listed_to(std::span<std::int64_t> by_node, std::int64_t weight) const;

  // These remove from `nodes` those whose domain's sum is above `limit`, which is not negative, or is 0.
  void keep_at_most(std::int64_t limit, NodeSet& nodes) const;
  void keep_occupied(NodeSet& nodes) const;
  // Splits until the nodes of a cohort have equal sums.
  void split(Cohorts& cohorts) const;

  void list_memory(PrefetchList& prefetch_list) const;
  void prefetch() const {
    parallel::prefetch_line(sums_.data());
    parallel::prefetch_line(few_.data());
  }

 private:
  struct Entry {
    Domain domain;
    std::int32_t sum;
    bool operator==(const Entry&) const = default;
  };
  struct Level {
    NodeSet nodes;
    std::size_t domains = 0;
  };
  static constexpr std::size_t kMostListed = 64;
  static constexpr std::size_t kMostLevels = 256;
  static constexpr std::size_t kHashedDomains = 256;

  std::int32_t add_listed(Domain domain, int delta);
  void mark(Domain domain, std::size_t level, bool above);
  void split_listed(Cohorts& cohorts) const;
  void split_coarse(Cohorts& cohorts) const;

  const Topology& topology_;
  std::vector<std::int32_t> sums_;  // Empty while `few_` serves.
  std::vector<Entry> few_;
  std::bitset<kHashedDomains> may_be_listed_;  // It spares most searches of `few_` that would find nothing.
  std::vector<Level> above_;  // Element k has the nodes, and counts the domains, whose sum is greater than k.
  std::int64_t total_ = 0;
  std::size_t occupied_ = 0;
};

}  // namespace stowage::engine
