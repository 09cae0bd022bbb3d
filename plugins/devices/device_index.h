#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "engine/cluster/journal_reader.h"
#include "plugins/devices/allocator.h"

namespace stowage::plugins::devices {

// The cluster's devices, who holds them and which nodes see them, kept up to date from the cluster's
// journals. Nothing is built until a pod with a claim is tried.
class DeviceIndex {
 public:
  // It moves with every change to a slice, a class or a taint rule. The index then starts afresh, and what
  // was made from it is stale.
  static std::uint64_t published_version(const model::ObjectStore& objects) {
    return objects.version(model::Kind::ResourceSlice) + objects.version(model::Kind::DeviceClass) +
           objects.version(model::Kind::DeviceTaintRule);
  }

  void catch_up(const engine::Cluster& cluster);
  std::uint64_t inventory_version() const { return published_version_; }
  bool has_inventory() const { return published_ != nullptr; }

  // These need catch_up() after the last change.
  Site site(const engine::NodeRecord& record) const;
  SelectorCache& selectors() { return published_->selectors; }
  const Inventory& inventory() const { return published_->inventory; }
  // The nodes on which a search could end differently, other than by an edit of the node itself.
  const engine::Journal& affected_nodes() const { return affected_nodes_; }

 private:
  struct Published {
    Published(const model::ObjectStore& objects, const model::Release& release)
        : inventory(objects, release) {}
    Inventory inventory;
    SelectorCache selectors{inventory};
  };

  void follow_nodes(const engine::Cluster& cluster, bool afresh);
  void follow_claims(const engine::Cluster& cluster, bool afresh);
  void read_node(const engine::NodeRecord& record, bool is_new);

  std::uint64_t published_version_ = 0;
  std::unique_ptr<Published> published_;
  std::unique_ptr<Usage> usage_;
  std::vector<NodeDevices> seen_by_node_;
  // For each pool, the nodes that see it or once did.
  std::vector<absl::InlinedVector<engine::NodeIndex, 2>> nodes_by_pool_;
  engine::JournalReader node_reader_;
  engine::EditReader claim_reader_{model::Kind::ResourceClaim};
  engine::Journal affected_nodes_;
};

}  // namespace stowage::plugins::devices
