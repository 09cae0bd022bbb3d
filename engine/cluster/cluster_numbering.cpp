// Gives the nodes their indices, which are in name order so that the lowest index wins a tie.
//
// Numbering all nodes afresh drops every cache. So a cluster that gains nodes is numbered with gaps, and a
// new node goes into the nearest one.
#include <algorithm>

#include "engine/cluster/cluster.h"
#include "engine/cluster/cluster_tables.h"
#include "engine/cluster/counters.h"

namespace stowage::engine {
namespace {

constexpr std::size_t kNodesPerSpare = 16;
// New nodes tend to have similar names, so this many more spare indices follow the last of them.
constexpr std::size_t kSparesAfterNewNodes = 32;
// Past this, moving the nodes between a new one and a gap costs about as much as a new epoch.
constexpr std::size_t kMostNodesMoved = 64;

bool has_earlier_name(const NodeRecord* a, const NodeRecord* b) { return a->name < b->name; }

// The first index whose node has a later name.
std::size_t position_for(const NodeRecord& record, const std::vector<NodeRecord*>& order) {
  const auto is_earlier = [&](NodeRecord* const& entry) {
    NodeRecord* const* named = &entry;
    while ((*named)->is_spare() && named != order.data()) --named;
    return has_earlier_name(*named, &record);
  };
  return std::ranges::partition_point(order, is_earlier) - order.begin();
}

}  // namespace

void Cluster::require_renumbering() {
  if (!is_numbered_) return;
  is_numbered_ = false;
  counters_->clear();
}

void Cluster::forget_derived() {
  require_renumbering();
  renumber();
}

void Cluster::renumber() {
  if (has_new_nodes_ && is_numbered_) {
    std::vector<NodeRecord*> added(tables_->unnumbered.begin(), tables_->unnumbered.end());
    const bool are_few = added.size() <= std::min(kSparesAfterNewNodes, nodes_.size() - live_.count());
    if (are_few) std::ranges::sort(added, has_earlier_name);
    if (!are_few || !std::ranges::all_of(added, [&](NodeRecord* record) { return fit_in(*record); }))
      require_renumbering();
  }
  has_new_nodes_ = false;
  if (!is_numbered_) number_afresh();
}

void Cluster::number_afresh() {
  std::vector<NodeRecord*>& order = tables_->numbered;
  std::erase_if(order, [&](NodeRecord* record) {
    if (record->live) return false;
    record->index = kNoNode;
    if (!record->is_spare()) drop_if_unused(record);
    return true;
  });
  // Nodes that come in bulk, as from a dump, are no sign that more will follow.
  const std::size_t new_nodes = tables_->unnumbered.size();
  const bool is_growing = !order.empty() && new_nodes > 0 && new_nodes <= kSparesAfterNewNodes;
  const bool leaves_gaps = is_growing || !tables_->spares.empty();
  tables_->spares.clear();
  tables_->unused_spares.clear();

  const auto added = order.insert(order.end(), tables_->unnumbered.begin(), tables_->unnumbered.end());
  tables_->unnumbered.clear();
  std::sort(added, order.end(), has_earlier_name);
  const NodeRecord* last_added = new_nodes > 0 ? order.back() : nullptr;
  std::inplace_merge(order.begin(), added, order.end(), has_earlier_name);
  if (leaves_gaps) {
    std::size_t named = 0;
    for (NodeRecord* record : std::exchange(order, {})) {
      order.push_back(record);
      const std::size_t gap = record == last_added            ? kSparesAfterNewNodes
                              : ++named % kNodesPerSpare == 0 ? 1
                                                              : 0;
      std::generate_n(std::back_inserter(order), gap, [&] { return take_spare(); });
    }
  }

  nodes_.assign(order.begin(), order.end());
  live_.reset(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    order[i]->index = static_cast<NodeIndex>(i);
    live_.assign(order[i]->index, order[i]->live);
  }
  spec_journal_.restart(order.size());
  pods_journal_.restart(order.size());
  volumes_journal_.restart(order.size());
  pod_index_->sweep();
  ++epoch_;
  is_numbered_ = true;
}

// False if it takes a new epoch. Every live node then has an index or waits for one, as before.
bool Cluster::fit_in(NodeRecord& record) {
  const std::vector<NodeRecord*>& order = tables_->numbered;
  std::size_t target = position_for(record, order);
  std::size_t gap = target;
  if (target > 0 && !order[target - 1]->live) {
    // Names mostly rise, so the rest of a run of spare indices is left for later ones.
    gap = target - 1;
    while (order[gap]->is_spare() && gap > 0 && order[gap - 1]->is_spare()) --gap;
    target = gap;
  } else {
    for (std::size_t moved = 0;; ++moved) {
      if (moved > kMostNodesMoved) return false;
      if (gap = target + moved; gap < order.size() && !order[gap]->live) break;
      if (gap = target - moved - 1; moved < target && !order[gap]->live) {
        --target;
        break;
      }
    }
  }

  if (NodeRecord* removed = vacate(gap); !removed->is_spare()) drop_if_unused(removed);
  while (gap != target) {
    const std::size_t next = gap < target ? gap + 1 : gap - 1;
    if (!occupy(gap, *vacate(next))) return false;
    gap = next;
  }
  return occupy(target, record);
}

// Makes the index a spare one, and returns the record that had it.
NodeRecord* Cluster::vacate(std::size_t index) {
  NodeRecord* record = tables_->numbered[index];
  if (record->is_spare()) return record;
  if (record->live) {
    counters_->remove_node(*record);
    tables_->unnumbered.insert(record);
  }
  [[maybe_unused]] const bool is_replaced = counters_->replace_node(record->index, nullptr);
  assert(is_replaced);
  record->index = kNoNode;
  set_entry(index, take_spare());
  return record;
}

// Gives a spare index to a live node.
bool Cluster::occupy(std::size_t index, NodeRecord& record) {
  NodeRecord* spare = tables_->numbered[index];
  if (!counters_->replace_node(spare->index, record.node.get())) return false;
  tables_->unused_spares.push_back(spare);
  tables_->unnumbered.erase(&record);
  set_entry(index, &record);
  counters_->add_node(record);
  return true;
}

NodeRecord* Cluster::take_spare() {
  static const NodeRef blank = std::make_shared<const Node>();
  if (tables_->unused_spares.empty()) return &tables_->spares.emplace_back(NodeRecord{.node = blank});
  NodeRecord* spare = tables_->unused_spares.back();
  tables_->unused_spares.pop_back();
  return spare;
}

void Cluster::set_entry(std::size_t index, NodeRecord* record) {
  nodes_[index] = tables_->numbered[index] = record;
  record->index = static_cast<NodeIndex>(index);
  live_.assign(record->index, record->live);
  spec_journal_.append(record->index);
  pods_journal_.append(record->index);
  volumes_journal_.append(record->index);
}

}  // namespace stowage::engine
