#include "engine/gangs/copies_per_node.h"

#include <algorithm>

#include "engine/search/node_filter.h"

namespace stowage::engine {

namespace {

// The rules for volumes are prepared for each attempt. If each volume is a bound claim that pods may share,
// placing one pod changes their answers only on its own node.
bool has_only_shared_claims(const Pod& pod, const model::ObjectStore& objects) {
  const auto is_shared = [&](const model::Volume& volume) {
    if (volume.source.type != model::VolumeSource::Type::PersistentVolumeClaim) return false;
    const auto* claim = objects.find<model::PersistentVolumeClaim>(pod.ns, volume.source.id);
    return claim != nullptr && !claim->volume_name.empty() &&
           (claim->access_modes & model::kReadWriteOncePod) == 0;
  };
  return !pod.spec->volumes.empty() && pod.spec->resource_claims.empty() &&
         std::ranges::all_of(pod.spec->volumes, is_shared);
}

}  // namespace

bool CopiesPerNode::reads_one_node(const PreparedRule* prepared) {
  return prepared->plugin->info.reads == Reads::node_spec || prepared->plugin->info.reads == Reads::node_pods;
}

bool CopiesPerNode::applies_to(const SchedulerState& state, const Plan& plan, const PodRecord& pod) {
  const auto lasts_or_reads_one_node = [](const PreparedRule* prepared) {
    return prepared->lasts || reads_one_node(prepared);
  };
  const auto reads_no_object = [](const PreparedRule* prepared) {
    return prepared->plugin->info.reads_kinds.empty();
  };
  const bool is_steady = (plan.is_final && std::ranges::all_of(plan.rules, reads_no_object)) ||
                         (has_only_shared_claims(*pod.pod, state.cluster.objects()) &&
                          std::ranges::all_of(plan.rules, lasts_or_reads_one_node));
  return is_steady && state.options.extenders.empty() && plan.refused_by == nullptr &&
         plan.naming_nodes.empty() && plan.reservers.empty() && !plan.filters_in_order &&
         std::ranges::all_of(plan.filters, reads_one_node);
}

std::int64_t CopiesPerNode::count(const SchedulerState& state, const Plan& plan, const PodRecord& pod,
                                  std::span<const NodeIndex> nodes, std::int64_t enough) {
  catch_up(state.cluster, plan, pod);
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

void CopiesPerNode::catch_up(const Cluster& cluster, const Plan& plan, const PodRecord& pod) {
  const Journal& journal = cluster.pods_journal();
  const bool is_same =
      plan_ == &plan && pod_->priority() == pod.priority &&
      (plan.is_final || (pod_->ns == pod.pod->ns && pod_->spec->volumes == pod.pod->spec->volumes));
  const auto changed = is_same ? journal.since(version_) : std::nullopt;
  if (changed) {
    for (const NodeIndex node : *changed) copies_[raw(node)] = kUnknown;
  } else {
    copies_.assign(cluster.nodes().size(), kUnknown);
  }
  plan_ = &plan;
  pod_ = pod.pod;
  version_ = journal.version();
}

}  // namespace stowage::engine
