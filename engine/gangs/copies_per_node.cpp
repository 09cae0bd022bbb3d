#include "engine/gangs/copies_per_node.h"

#include <algorithm>

#include "engine/search/node_filter.h"

namespace stowage::engine {

bool CopiesPerNode::applies_to(const SchedulerState& state, const Plan& plan) {
  const auto reads_one_node = [](const PreparedRule* prepared) {
    const Reads reads = prepared->plugin->info.reads;
    return (reads == Reads::node_spec || reads == Reads::node_pods) &&
           prepared->plugin->info.reads_kinds.empty();
  };
  return state.options.extenders.empty() && plan.is_final && plan.refused_by == nullptr &&
         plan.naming_nodes.empty() && plan.reservers.empty() && !plan.filters_in_order &&
         std::all_of(plan.filters.begin(), plan.filters.end(), reads_one_node);
}

std::int64_t CopiesPerNode::count(const SchedulerState& state, const Plan& plan, const PodRecord& pod,
                                  std::span<const NodeIndex> nodes, std::int64_t enough) {
  catch_up(state.cluster, plan, pod.priority);
  NodeFilter filter(plan, pod, state.profiles);
  PrivateNode node;
  std::int64_t total = 0;
  for (const NodeIndex index : nodes) {
    std::int32_t& known = copies_[raw(index)];
    if (known == kUnknown) {
      const NodeRecord& record = state.cluster.node(index);
      std::int32_t copies = 0;
      node.copy(NodeView(record));
      for (; record.live && copies < kMostPerNode && !filter.check(node.view()).failed(); ++copies)
        node.add(pod);
      known = copies;
    }
    total += known;
    if (total > enough) break;
  }
  return total;
}

void CopiesPerNode::catch_up(const Cluster& cluster, const Plan& plan, std::int32_t priority) {
  const Journal& journal = cluster.pods_journal();
  const auto changed = plan_ == &plan && priority_ == priority ? journal.since(version_) : std::nullopt;
  if (changed) {
    for (const NodeIndex node : *changed) copies_[raw(node)] = kUnknown;
  } else {
    copies_.assign(cluster.nodes().size(), kUnknown);
  }
  plan_ = &plan;
  priority_ = priority;
  version_ = journal.version();
}

}  // namespace stowage::engine
