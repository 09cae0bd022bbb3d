#pragma once

#include <cstdint>
#include <span>

#include "plugins/score_shape.h"
#include "plugins/volumes/delayed_claims.h"

namespace stowage::plugins::volumes {

// VolumeBinding's score: how fully a pod's delayed claims would use the storage that a node finds for them.
class CapacityScore {
 public:
  // `configured` is the plugin's `shape`, or empty for the release's default.
  CapacityScore(const ScoreShape& configured, const model::Release& release);

  static bool is_enabled(const model::Release& release) {
    return release.storage_capacity_scoring || release.volume_capacity_priority;
  }
  std::int64_t of(std::span<const DelayedClaims::Supply> supplies) const;

 private:
  ScoreShape shape_;
  bool scores_provisioning_;
};

}  // namespace stowage::plugins::volumes
