#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/cluster/node_set.h"
#include "engine/cluster/records.h"

namespace stowage::engine {

// The nodes that share one value of a topology key.
using Domain = std::uint32_t;
inline constexpr Domain kNoDomain = 0xffff'ffff;

// How one label divides the nodes of an epoch, live or not.
class Topology {
 public:
  enum class Form : std::uint8_t {
    plain,
    missing_as_empty,  // A node without the label is in the domain of the value "".
    each_node,         // Every node with the label is a domain, whatever its value.
  };
  Topology(std::span<const NodeRecord* const> nodes, const Symbol& key, Form form);

  std::size_t domain_count() const { return starts_.size() - 1; }
  Domain domain_of(NodeIndex node) const { return is_identity_ ? raw(node) : domains_[raw(node)]; }
  std::span<const NodeIndex> nodes_in(Domain domain) const {
    return std::span(members_).subspan(starts_[domain], starts_[domain + 1] - starts_[domain]);
  }
  template <class Visit>
  void for_each_in(Domain domain, Visit visit) const {
    if (is_identity_) {
      visit(static_cast<NodeIndex>(domain));
      return;
    }
    for (const NodeIndex node : nodes_in(domain)) visit(node);
  }
  const NodeSet& labelled() const { return labelled_; }
  // Every node has the label.
  bool is_complete() const { return complete_; }
  // No two nodes share a domain, as with host names.
  bool is_unique() const { return members_.size() == domain_count(); }

  // A coarse topology has few and large domains, as zones are. Only then does each have a NodeSet.
  bool is_coarse() const { return !sets_.empty(); }
  const NodeSet& set_of(Domain domain) const { return sets_[domain]; }

  // How many domains hold one of these nodes.
  std::size_t domains_among(const NodeSet& nodes) const;

 private:
  std::vector<Domain> domains_;
  std::vector<std::uint32_t> starts_;
  std::vector<NodeIndex> members_;
  std::vector<NodeSet> sets_;
  NodeSet labelled_;
  bool complete_ = true;
  bool is_identity_ = false;  // Each node's domain number equals its index, so `domains_` need not be read.
};

}  // namespace stowage::engine
