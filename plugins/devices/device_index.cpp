#include "plugins/devices/device_index.h"

#include <algorithm>
#include <cassert>

namespace stowage::plugins::devices {

void DeviceIndex::catch_up(const engine::Cluster& cluster) {
  const std::uint64_t version = published_version(cluster.objects());
  const bool afresh = std::exchange(published_version_, version) != version || !published_;
  if (afresh) published_ = std::make_unique<Published>(cluster.objects(), cluster.kubernetes());
  follow_nodes(cluster, afresh);
  follow_claims(cluster, afresh);
}

Site DeviceIndex::site(const engine::NodeRecord& record) const {
  assert(engine::raw(record.index) < seen_by_node_.size());
  return {inventory().release(), published_->inventory, *usage_, seen_by_node_[engine::raw(record.index)],
          *record.node};
}

void DeviceIndex::follow_nodes(const engine::Cluster& cluster, bool afresh) {
  const std::optional<std::vector<engine::NodeIndex>> edited =
      node_reader_.advance(cluster, cluster.spec_journal());
  if (edited && !afresh) {
    seen_by_node_.resize(cluster.nodes().size());
    for (const engine::NodeIndex node : *edited) read_node(cluster.node(node), false);
    return;
  }
  seen_by_node_.assign(cluster.nodes().size(), {});
  nodes_by_pool_.assign(inventory().pools().size(), {});
  cluster.live().for_each([&](engine::NodeIndex node) { read_node(cluster.node(node), true); });
  affected_nodes_.restart(cluster.nodes().size());
}

void DeviceIndex::read_node(const engine::NodeRecord& record, bool is_new) {
  NodeDevices& seen = seen_by_node_[engine::raw(record.index)];
  seen = record.live ? inventory().devices_of(*record.node) : NodeDevices();
  for (const PoolId pool : seen.pools) {
    auto& nodes = nodes_by_pool_[pool];
    if (is_new || std::find(nodes.begin(), nodes.end(), record.index) == nodes.end())
      nodes.push_back(record.index);
  }
}

void DeviceIndex::follow_claims(const engine::Cluster& cluster, bool afresh) {
  const auto edits = claim_reader_.advance(cluster.objects());
  if (!edits || afresh) {
    usage_ = std::make_unique<Usage>(inventory());
    cluster.objects().for_each<model::ResourceClaim>(
        [&](const model::ResourceClaim& it) { usage_->replace(nullptr, &it); });
    affected_nodes_.restart(cluster.nodes().size());
    return;
  }
  for (const model::ObjectStore::Edit& edit : *edits) {
    for (const PoolId pool : usage_->replace(static_cast<const model::ResourceClaim*>(edit.before.get()),
                                             static_cast<const model::ResourceClaim*>(edit.after.get()))) {
      for (const engine::NodeIndex node : nodes_by_pool_[pool]) affected_nodes_.append(node);
    }
  }
}

}  // namespace stowage::plugins::devices
