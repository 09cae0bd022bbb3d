#include "engine/cluster/cohorts.h"

namespace stowage::engine {

void Cohorts::start(const NodeSet& nodes, std::size_t count) {
  nodes_ = &nodes;
  node_count_ = count;
  all_isolated_ = count <= kFewNodes;
  last_listed_ = nullptr;
  parts_.clear();
  partition_starts_.clear();
  singles_.clear();
  groups_.clear();
  representatives_.clear();
  sets_used_ = 0;
  remaining_ = &scratch();
  *remaining_ = nodes;
}

NodeSet& Cohorts::scratch() {
  if (sets_used_ == sets_.size()) sets_.push_back(std::make_unique<NodeSet>());
  NodeSet& set = *sets_[sets_used_++];
  if (set.words() != nodes_->words()) set.reset(nodes_->words() * kWordBits);
  return set;
}

void Cohorts::isolate(const NodeSet& nodes) {
  remaining_->for_each_common(nodes, [&](NodeIndex node) { isolate(node); });
}

void Cohorts::finish() {
  if (singles_.size() < node_count_) groups_.push_back(remaining_);
  partition_starts_.push_back(parts_.size());
  for (std::size_t i = 0; i + 1 < partition_starts_.size() && !all_isolated_; ++i) {
    const std::size_t size = partition_starts_[i + 1] - partition_starts_[i];
    all_isolated_ = !apply_partition(std::span(parts_).subspan(partition_starts_[i], size));
  }
  if (all_isolated_) {
    groups_.clear();
    nodes_->for_each([&](NodeIndex node) { representatives_.push_back(node); });
    return;
  }
  for (const NodeSet* group : groups_) representatives_.push_back(group->first());
  representatives_.insert(representatives_.end(), singles_.begin(), singles_.end());
}

bool Cohorts::apply_partition(std::span<const NodeSet* const> parts) {
  const std::size_t earlier = groups_.size();
  for (std::size_t i = 0; i < earlier; ++i) {
    for (const NodeSet* part : parts) {
      NodeSet& rest = *groups_[i];
      NodeSet& inside = scratch();
      const parallel::Halves halves =
          parallel::split_bits(rest.data(), part->data(), inside.data(), rest.data(), rest.words());
      if (halves.any_inside && halves.any_outside) {
        groups_.push_back(&inside);
        if (groups_.size() > kMostGroups) return false;
        continue;
      }
      --sets_used_;
      if (halves.any_inside) {
        std::swap(rest, inside);
        break;
      }
    }
  }
  return true;
}

}  // namespace stowage::engine
