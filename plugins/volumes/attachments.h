#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "engine/cluster/key_map.h"
#include "plugins/volumes/migration.h"
#include "plugins/volumes/names_by_node.h"

namespace stowage::plugins::volumes {

// A volume that counts against its CSI driver's limit on a node.
struct Attachable {
  Symbol driver;
  Symbol handle;                          // Or, if it has no PersistentVolume yet, the name of its claim.
  Symbol claim_ns;                        // Only in that case.
  const InTreePlugin* in_tree = nullptr;  // Null for a CSI volume.

  // `node` is null if there is no CSINode.
  bool counts_on(const model::CSINode* node, const model::Release& release) const {
    if (in_tree == nullptr) return true;
    const bool needs_mark = in_tree->limited_only_if_marked && !release.portworx_is_always_migrated;
    return needs_mark ? is_marked_migrated(node, *in_tree) : node != nullptr;
  }
  bool is_same(const Attachable& other) const {
    return handle == other.handle && driver == other.driver && claim_ns == other.claim_ns;
  }
};

// How many volumes the pods name, whether or not they are attachable or distinct.
std::int64_t volume_count(engine::NodeView::Pods pods);

// Adds the pod's volumes that are not yet listed, and the claims and volumes looked for to `read`.
// Passes over a claim that is missing or not the pod's to use.
void add_attachables(const Pod& pod, const ObjectStore& objects, std::vector<Attachable>& volumes,
                     std::vector<ObjectName>* read = nullptr);

// What is attached to each node that may have a limit, kept current as pods and objects change.
//
// Following claims to their volumes is slow, and most nodes are far from their limit. So each pod's volume
// and each VolumeAttachment first counts as one, and only a node that this leaves short of room is resolved.
class Attachments {
 public:
  // A node that is not resolved has room for at least this many volumes.
  static constexpr std::int64_t kAmpleRoom = 4;

  struct Volumes {
    std::vector<Attachable> of_pods;
    std::vector<Attachable> by_attachment;  // From VolumeAttachments, whether or not a pod uses them.
  };
  struct OnNode {
    const model::CSINode* csi_node = nullptr;  // Null if it has none.
    // Under any driver, and with the nominees' volumes, at least this many more fit.
    std::int64_t least_room = std::numeric_limits<std::int64_t>::max();
    std::optional<Volumes> resolved;
  };

  void catch_up(const Cluster& cluster);
  // The nodes on which an edit to a claim, volume, CSINode or VolumeAttachment has changed something.
  const engine::Journal& affected_nodes() const { return affected_nodes_; }

  const OnNode& on(NodeIndex node) const { return nodes_[raw(node)]; }
  // The volumes of a node if it held these pods. It adds the claims and volumes looked for to `read`.
  Volumes resolve(const Symbol& node, engine::NodeView::Pods pods, const ObjectStore& objects,
                  std::vector<ObjectName>* read = nullptr) const;
  // Whether a pod or nominee uses it on a node that may lack room for this many new volumes. On any other
  // node, being in use changes no verdict. `new_volumes` is at most kAmpleRoom.
  bool is_in_use_on_tight_node(const Attachable& volume, std::size_t new_volumes) const;

 private:
  bool follow_objects(const Cluster& cluster);
  void read(const engine::NodeRecord& node, const Cluster& cluster);
  std::span<const model::VolumeAttachment* const> attachments_of(const Symbol& node) const;

  JournalReader changed_nodes_;
  EditReader claim_edits_{Kind::PersistentVolumeClaim};
  EditReader volume_edits_{Kind::PersistentVolume};
  EditReader class_edits_{Kind::StorageClass};
  EditReader csi_node_edits_{Kind::CSINode};
  EditReader attachment_edits_{Kind::VolumeAttachment};
  std::uint64_t epoch_ = 0;
  bool counts_attachments_ = true;
  engine::Journal affected_nodes_;
  JournalReader affected_reader_;

  std::vector<OnNode> nodes_;
  engine::SymbolMap<absl::InlinedVector<const model::VolumeAttachment*, 5>> attachments_;  // By node.
  NamesByNode objects_read_;  // Claims and, without a namespace, volumes.
  NamesByNode in_use_;        // Drivers and handles.
};

}  // namespace stowage::plugins::volumes
