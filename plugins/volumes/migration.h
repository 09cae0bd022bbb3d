#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "plugins/volumes/claims.h"

// What CSI migration makes of in-tree volumes, as far as the scheduler looks.
namespace stowage::plugins::volumes {

struct InTreePlugin {
  SourceType type;
  std::string_view name;
  std::string_view csi_driver;  // Empty if the scheduler never translates its volumes.
  std::string_view zone_key;    // The driver's label for zones. Empty if topology is left alone.
  bool limited_only_if_marked;  // In some releases it counts only where the CSINode marks it migrated.
};

// Null unless such volumes can be migrated.
const InTreePlugin* find_in_tree_plugin(SourceType type);
const InTreePlugin* find_in_tree_plugin(const Symbol& provisioner);

bool is_marked_migrated(const model::CSINode* node, const InTreePlugin& plugin);

struct TranslatedHandle {
  Symbol handle;
  std::string error;  // Upstream's, if it cannot be translated.
};
// `labels` are the PersistentVolume's, and none for an inline volume.
TranslatedHandle translate_handle(const model::VolumeSource& source, const model::Labels& labels);

std::optional<model::NodeSelector> translate_affinity(const PersistentVolume& volume,
                                                      const InTreePlugin& plugin);

}  // namespace stowage::plugins::volumes
