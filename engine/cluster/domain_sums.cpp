#include "engine/cluster/domain_sums.h"

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <limits>

#include <cassert>
#include "engine/cluster/cohorts.h"
#include "engine/cluster/prefetch_list.h"

namespace stowage::engine {

DomainSums::DomainSums(const Topology& topology) : topology_(topology) {
  if (topology.is_coarse()) sums_.resize(topology.domain_count());
}

void DomainSums::add(Domain domain, int delta) {
  assert(delta == 1 || (delta == -1 && of(domain) > 0));
  if (sums_.empty() && few_.size() == kMostListed) {
    sums_.resize(topology_.domain_count());
    for (const Entry& entry : std::exchange(few_, {})) {
      sums_[entry.domain] = entry.sum;
      for (std::int32_t level = 0; level < entry.sum; ++level) mark(entry.domain, level, true);
    }
  }
  const std::int32_t sum = sums_.empty() ? add_listed(domain, delta) : sums_[domain] += delta;
  const std::int32_t lower = std::min(sum, sum - delta);
  total_ += delta;
  if (lower == 0) occupied_ += delta;
  if (!sums_.empty() && !topology_.is_coarse()) mark(domain, lower, delta > 0);
}

void DomainSums::follow_domain_of(NodeIndex node) {
  for (std::size_t level = 0; level < above_.size(); ++level)
    above_[level].nodes.assign(node, std::cmp_greater(at(node), level));
}

std::int32_t DomainSums::add_listed(Domain domain, int delta) {
  for (Entry& entry : may_be_listed_[domain % kHashedDomains] ? std::span(few_) : std::span<Entry>()) {
    if (entry.domain != domain) continue;
    const std::int32_t sum = entry.sum += delta;
    if (sum == 0) {
      entry = few_.back();
      few_.pop_back();
      if (few_.empty()) may_be_listed_.reset();
    }
    return sum;
  }
  if (few_.empty()) few_.reserve(kMostListed / 2);
  few_.push_back({domain, delta});
  may_be_listed_[domain % kHashedDomains] = true;
  return delta;
}

void DomainSums::mark(Domain domain, std::size_t level, bool above) {
  if (level >= kMostLevels) return;
  if (level == above_.size()) above_.push_back({NodeSet(topology_.labelled().words() * kWordBits)});
  above_[level].domains += above ? 1 : -1;
  topology_.for_each_in(domain, [&](NodeIndex node) { above_[level].nodes.assign(node, above); });
}

std::int32_t DomainSums::least_occupied(Domain except) const {
  if (except == kNoDomain && occupied_ > 0) {
    for (std::size_t level = 1; level < above_.size(); ++level) {
      if (above_[level].domains < occupied_) return static_cast<std::int32_t>(level);
    }
    if (!above_.empty() && above_.size() < kMostLevels) return static_cast<std::int32_t>(above_.size());
  }
  std::int32_t least = std::numeric_limits<std::int32_t>::max();
  for (const Entry& entry : few_) {
    if (entry.domain != except) least = std::min(least, entry.sum);
  }
  for (Domain domain = 0; domain < sums_.size(); ++domain) {
    if (sums_[domain] != 0 && domain != except) least = std::min(least, sums_[domain]);
  }
  return least;
}

void DomainSums::add_listed_to(std::span<std::int64_t> by_node, std::int64_t weight) const {
  for (const Entry& entry : few_) {
    topology_.for_each_in(entry.domain, [&](NodeIndex node) { by_node[raw(node)] += weight * entry.sum; });
  }
}

void DomainSums::keep_at_most(std::int64_t limit, NodeSet& nodes) const {
  assert(limit >= 0);
  if (total_ <= limit) return;
  const auto level = static_cast<std::size_t>(limit);
  if (topology_.is_coarse()) {
    for (Domain domain = 0; domain < sums_.size(); ++domain) {
      if (sums_[domain] > limit) nodes.subtract(topology_.set_of(domain));
    }
  } else if (sums_.empty()) {
    for (const Entry& entry : few_) {
      if (entry.sum > limit) topology_.for_each_in(entry.domain, [&](NodeIndex node) { nodes.erase(node); });
    }
  } else if (level < above_.size()) {
    nodes.subtract(above_[level].nodes);
  } else if (above_.size() == kMostLevels) {
    nodes.for_each_common(above_.back().nodes,
                          [&](NodeIndex node) { nodes.assign(node, at(node) <= limit); });
  }
}

void DomainSums::keep_occupied(NodeSet& nodes) const {
  if (!above_.empty()) {
    nodes.intersect(above_[0].nodes);
    return;
  }
  if (total_ == 0) return nodes.clear();
  NodeSet vacant = nodes;
  keep_at_most(0, vacant);
  nodes.subtract(vacant);
}

void DomainSums::split(Cohorts& cohorts) const {
  if (total_ == 0) return;
  if (topology_.is_coarse()) {
    split_coarse(cohorts);
    return;
  }
  if (!few_.empty()) split_listed(cohorts);
  std::size_t previous = cohorts.node_count();
  const auto count_in = [&](const Level& level) { return cohorts.nodes().count_common(level.nodes); };
  // The levels that hold every node divide nothing, and are quicker to tell than to count.
  const auto holds_all = [&](const Level& level) { return cohorts.nodes().is_within(level.nodes); };
  const auto first =
      above_.size() > 2 ? std::partition_point(above_.begin(), above_.end() - 1, holds_all) : above_.begin();
  for (auto level = first; level != above_.end(); ++level) {
    std::size_t count = count_in(*level);
    if (count == previous && level + 1 != above_.end()) {
      // Each level lies within the last, so those that remove no node come in a run.
      level = std::partition_point(level + 1, above_.end() - 1,
                                   [&](const Level& later) { return count_in(later) == previous; });
      count = count_in(*level);
    }
    if (count <= Cohorts::kFewNodes || (level + 1 == above_.end() && above_.size() == kMostLevels)) {
      if (count != 0) cohorts.isolate(level->nodes);
      return;
    }
    if (count != previous) cohorts.split(level->nodes);
    previous = count;
  }
}

void DomainSums::list_memory(PrefetchList& prefetch_list) const {
  if (topology_.is_coarse()) prefetch_list.add_items(sums_);
  prefetch_list.add_bytes(few_.data(), std::min(2 * few_.size(), few_.capacity()) * sizeof(Entry));
}

void DomainSums::split_listed(Cohorts& cohorts) const {
  // An app's spreading and its anti-affinity mostly count the same pods on the same hosts.
  const DomainSums* last = cohorts.exchange_last_listed(this);
  if (last != nullptr && &last->topology_ == &topology_ && last->few_ == few_) return;

  // Most listed sums are 1. If there are several and the cluster is small, one split that keeps those nodes
  // together is cheaper than scoring each of them.
  NodeSet* ones = nullptr;
  if (few_.size() > Cohorts::kFewNodes / 2 && few_.size() * 16 > cohorts.nodes().words()) {
    ones = &cohorts.scratch();
    ones->clear();
    cohorts.split(*ones);
  }
  for (const Entry& entry : few_) {
    if (ones != nullptr && entry.sum == 1) {
      topology_.for_each_in(entry.domain, [&](NodeIndex node) { ones->insert(node); });
    } else {
      topology_.for_each_in(entry.domain, [&](NodeIndex node) { cohorts.isolate(node); });
    }
  }
}

void DomainSums::split_coarse(Cohorts& cohorts) const {
  absl::InlinedVector<Entry, 16> entries;
  for (Domain domain = 0; domain < sums_.size(); ++domain) {
    if (sums_[domain] != 0) entries.push_back({domain, sums_[domain]});
  }
  std::sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) { return a.sum > b.sum; });
  // The nodes in no part form a cohort by themselves. Those are the nodes of sum 0 or, if there are none,
  // may as well be those of the least sum.
  if (occupied_ == sums_.size() && topology_.is_complete()) {
    const std::int32_t least = entries.back().sum;
    while (!entries.empty() && entries.back().sum == least) entries.pop_back();
  }
  cohorts.begin_partition();
  for (std::size_t i = 0; i < entries.size(); ++i) {
    const NodeSet* group = &topology_.set_of(entries[i].domain);
    if (i + 1 < entries.size() && entries[i + 1].sum == entries[i].sum) {
      NodeSet& equals = cohorts.scratch() = *group;
      while (i + 1 < entries.size() && entries[i + 1].sum == entries[i].sum) {
        equals.unite(topology_.set_of(entries[++i].domain));
      }
      group = &equals;
    }
    cohorts.add_part(*group);
  }
}

}  // namespace stowage::engine
