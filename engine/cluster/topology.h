#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/cluster/key_map.h"
#include "engine/cluster/node_set.h"
#include "engine/cluster/records.h"

namespace stowage::engine {

// The nodes that share one value of a topology key.
using Domain = std::uint32_t;
inline constexpr Domain kNoDomain = 0xffff'ffff;

// How one label divides the nodes of an epoch, live or not. A domain may be empty.
class Topology {
 public:
  enum class Form : std::uint8_t {
    plain,
    missing_as_empty,  // A node without the label is in the domain of the value "".
    each_node,         // Every node with the label is a domain, whatever its value.
  };
  // `nodes` is the cluster's own list, whose entries may change but whose size may not.
  Topology(std::span<const NodeRecord* const> nodes, const Symbol& key, Form form);

  std::size_t domain_count() const { return members_.size(); }
  Domain domain_of(NodeIndex node) const { return is_identity_ ? raw(node) : domains_[raw(node)]; }
  // In index order.
  std::span<const NodeIndex> nodes_in(Domain domain) const { return members_[domain]; }
  template <class Visit>
  void for_each_in(Domain domain, Visit visit) const {
    if (is_unique_) {
      visit(static_cast<NodeIndex>(domain));
      return;
    }
    for (const NodeIndex node : nodes_in(domain)) visit(node);
  }
  const NodeSet& labelled() const { return labelled_; }

  // ---- These three hold for the whole epoch, so rules may rely on them.

  // Every node has the label.
  bool is_complete() const { return is_complete_; }
  // No two nodes share a domain, as with host names. A node's domain then has the number of its index.
  bool is_unique() const { return is_unique_; }
  // A coarse topology has few and large domains, as zones are. Only then does each have a NodeSet.
  bool is_coarse() const { return !sets_.empty(); }

  const NodeSet& set_of(Domain domain) const { return sets_[domain]; }
  // How many domains hold one of these nodes.
  std::size_t domains_among(const NodeSet& nodes) const;

  // Call it just before the record at that index comes to hold `next`, which is null for a spare index. False
  // if that takes a new epoch: for a new domain, or because the topology would not stay complete or unique.
  [[nodiscard]] bool replace(NodeIndex index, const Node* next);

 private:
  // What names the node's domain. Null if it is in none.
  const Symbol* value_of(const Node& node) const;
  void enter(NodeIndex index, Domain domain);
  void leave(NodeIndex index);

  std::vector<Domain> domains_;
  std::vector<absl::InlinedVector<NodeIndex, 4>> members_;
  std::vector<NodeSet> sets_;
  NodeSet labelled_;
  bool is_complete_ = true;
  bool is_unique_ = false;
  bool is_identity_ = false;  // Every node has the domain of its index, so `domains_` need not be read.

  std::span<const NodeRecord* const> nodes_;
  Symbol key_;
  Form form_;
  std::optional<SymbolMap<Domain>> by_value_;  // Made by the first replace().
};

}  // namespace stowage::engine
