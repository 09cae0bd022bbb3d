#include "engine/cluster/topology.h"

#include <algorithm>
#include <numeric>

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
    : domains_(nodes.size(), kNoDomain), starts_(1), labelled_(nodes.size()) {
  DomainNumbers numbers(nodes);
  const Symbol empty;
  const auto assign = [&](std::size_t i) {
    const Symbol* value = model::find(nodes[i]->node->labels, key);
    if (value != nullptr) {
      labelled_.insert(static_cast<NodeIndex>(i));
    } else {
      complete_ = false;
      if (form != Form::missing_as_empty) return;
      value = &empty;
    }
    const auto next = static_cast<Domain>(domain_count());
    domains_[i] = form == Form::each_node ? next : numbers.of(*value, i, next);
    if (domains_[i] == next) starts_.push_back(0);
    ++starts_[domains_[i] + 1];
  };
  parallel::pipeline(
      nodes.size(), 16, [&](std::size_t i) { parallel::prefetch_line(&nodes[i]->node); },
      [&](std::size_t i) { parallel::prefetch(nodes[i]->node->labels); },
      [&](std::size_t i) { parallel::prefetch_items(nodes[i]->node->labels); }, assign);

  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  members_.resize(starts_.back());
  is_identity_ = domain_count() == nodes.size();
  if (domain_count() <= kMostCoarseDomains && members_.size() >= 2 * domain_count()) {
    sets_.assign(domain_count(), NodeSet(nodes.size()));
  }
  std::vector<std::uint32_t> ends = starts_;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (domains_[i] == kNoDomain) continue;
    members_[ends[domains_[i]]++] = static_cast<NodeIndex>(i);
    if (is_coarse()) sets_[domains_[i]].insert(static_cast<NodeIndex>(i));
  }
}

std::size_t Topology::domains_among(const NodeSet& nodes) const {
  std::size_t count = 0;
  if (is_coarse()) {
    for (const NodeSet& set : sets_) count += set.intersects(nodes) ? 1 : 0;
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
