#include "engine/topology.h"

#include <algorithm>
#include <numeric>

#include "engine/key_map.h"
#include "parallel/prefetch.h"

namespace stowage::engine {
namespace {

constexpr std::size_t kMostCoarseDomains = 256;

// A node's labels are three loads away. Each step needs what the one before has fetched.
void prefetch_labels(std::span<const NodeRecord* const> nodes, std::size_t now) {
  if (now + 12 >= nodes.size()) return;
  __builtin_prefetch(&nodes[now + 12]->node);
  __builtin_prefetch(&nodes[now + 8]->node->labels);
  const Labels& labels = nodes[now + 4]->node->labels;
  parallel::prefetch_bytes(labels.data(), labels.size() * sizeof(model::Label));
}

}  // namespace

Topology::Topology(std::span<const NodeRecord* const> nodes, const Symbol& key, Form form)
    : domains_(nodes.size(), kNoDomain), starts_(1), labelled_(nodes.size()) {
  SymbolMap<Domain> by_value;
  const Symbol empty;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    prefetch_labels(nodes, i);
    const Symbol* value = model::find(nodes[i]->node->labels, key);
    if (value != nullptr) {
      labelled_.insert(static_cast<NodeIndex>(i));
    } else {
      complete_ = false;
      if (form != Form::missing_as_empty) continue;
      value = &empty;
    }
    const auto next = static_cast<Domain>(domain_count());
    if (next == kMostCoarseDomains && form != Form::each_node) by_value.reserve(nodes.size());
    domains_[i] = form == Form::each_node ? next : by_value.try_emplace(*value, next).first->second;
    if (domains_[i] == next) starts_.push_back(0);
    ++starts_[domains_[i] + 1];
  }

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
