#include "engine/cluster/topology.h"

#include <algorithm>
#include <utility>

#include "engine/cluster/key_map.h"
#include "parallel/prefetch.h"

namespace stowage::engine {
namespace {

constexpr std::size_t kMostCoarseDomains = 256;

// Numbers the values of a label in the order in which the nodes have them.
class DomainNumbers {
 public:
  explicit DomainNumbers(std::span<const NodeRecord* const> nodes) : nodes_(nodes) {}

  // The domain of the value that the node at this position has, or `next` if the value is new.
  Domain of(const Symbol& value, std::size_t node, Domain next) {
    // Host names mostly equal node names, which are unique. While that holds, no hash map is needed.
    if (named_ == node && value == nodes_[node]->name) return static_cast<Domain>(named_++);
    if (by_value_.empty()) {
      for (Domain domain = 0; domain < named_; ++domain) by_value_[nodes_[domain]->name] = domain;
    }
    if (next == kMostCoarseDomains) by_value_.reserve(nodes_.size());
    return by_value_.try_emplace(value, next).first->second;
  }

 private:
  std::span<const NodeRecord* const> nodes_;
  std::size_t named_ = 0;  // So many of the first nodes have their name as their value.
  SymbolMap<Domain> by_value_;
};

}  // namespace

Topology::Topology(std::span<const NodeRecord* const> nodes, const Symbol& key, Form form)
    : domains_(nodes.size(), kNoDomain), labelled_(nodes.size()), nodes_(nodes), key_(key), form_(form) {
  DomainNumbers numbers(nodes);
  Domain count = 0;
  std::size_t members = 0;
  const auto number = [&](std::size_t i) {
    if (nodes[i]->is_spare()) return;
    const Symbol* value = model::find(nodes[i]->node->labels, key);
    if (value != nullptr) {
      labelled_.insert(static_cast<NodeIndex>(i));
    } else {
      is_complete_ = false;
      value = value_of(*nodes[i]->node);
      if (value == nullptr) return;
    }
    domains_[i] = form == Form::each_node ? count : numbers.of(*value, i, count);
    if (domains_[i] == count) ++count;
    ++members;
  };
  parallel::pipeline(
      nodes.size(), 16, [&](std::size_t i) { parallel::prefetch_line(&nodes[i]->node); },
      [&](std::size_t i) { parallel::prefetch(nodes[i]->node->labels); },
      [&](std::size_t i) { parallel::prefetch_items(nodes[i]->node->labels); }, number);

  is_unique_ = members == count;
  is_identity_ = is_unique_ && is_complete_;
  members_.resize(is_unique_ ? nodes.size() : count);
  if (!is_unique_ && count <= kMostCoarseDomains && members >= 2 * count)
    sets_.assign(count, NodeSet(nodes.size()));
  for (Domain i = 0; i < nodes.size(); ++i) {
    if (domains_[i] != kNoDomain) enter(static_cast<NodeIndex>(i), is_unique_ ? i : domains_[i]);
  }
}

const Symbol* Topology::value_of(const Node& node) const {
  static const Symbol empty;
  const Symbol* value = model::find(node.labels, key_);
  return value == nullptr && form_ == Form::missing_as_empty ? &empty : value;
}

void Topology::enter(NodeIndex index, Domain domain) {
  domains_[raw(index)] = domain;
  auto& members = members_[domain];
  if (members.empty() || members.back() < index) {
    members.push_back(index);
  } else {
    members.insert(std::ranges::lower_bound(members, index), index);
  }
  if (is_coarse()) sets_[domain].insert(index);
}

void Topology::leave(NodeIndex index) {
  const Domain domain = std::exchange(domains_[raw(index)], kNoDomain);
  if (domain == kNoDomain) return;
  members_[domain].erase(std::ranges::lower_bound(members_[domain], index));
  if (is_coarse()) sets_[domain].erase(index);
  if (is_unique_) by_value_->erase(*value_of(*nodes_[raw(index)]->node));
}

bool Topology::replace(NodeIndex index, const Node* next) {
  if (!by_value_) {
    by_value_.emplace();
    for (Domain domain = 0; domain < domain_count(); ++domain) {
      if (!members_[domain].empty())
        by_value_->emplace(*value_of(*nodes_[raw(members_[domain][0])]->node), domain);
    }
  }
  leave(index);
  const bool has_label = next != nullptr && model::find(next->labels, key_) != nullptr;
  labelled_.assign(index, has_label);
  if (next == nullptr) return true;
  if (is_complete_ && !has_label) return false;
  const Symbol* value = value_of(*next);
  if (value == nullptr) return true;

  if (is_unique_) {
    enter(index, raw(index));
    return form_ == Form::each_node || by_value_->emplace(*value, raw(index)).second;
  }
  const auto known = by_value_->find(*value);
  if (known != by_value_->end()) enter(index, known->second);
  return known != by_value_->end();
}

std::size_t Topology::domains_among(const NodeSet& nodes) const {
  std::size_t count = 0;
  if (is_coarse()) {
    // Names often sort by zone, so the search starts at the domain's first node.
    for (Domain domain = 0; domain < sets_.size(); ++domain) {
      const std::span<const NodeIndex> members = nodes_in(domain);
      if (!members.empty() && sets_[domain].intersects(nodes, raw(members.front()) / kWordBits)) ++count;
    }
    return count;
  }
  for (Domain domain = 0; domain < domain_count(); ++domain) {
    const std::span<const NodeIndex> members = nodes_in(domain);
    if (std::any_of(members.begin(), members.end(), [&](NodeIndex node) { return nodes.contains(node); }))
      ++count;
  }
  return count;
}

}  // namespace stowage::engine
