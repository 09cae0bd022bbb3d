#include "plugins/volumes/capacity_score.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/framework/scorer.h"

namespace stowage::plugins::volumes {
namespace {

struct ClassUse {
  std::int64_t requested_bytes = 0;
  std::int64_t capacity_bytes = 0;

  std::int64_t percent() const {
    if (capacity_bytes == 0 || requested_bytes > capacity_bytes) return engine::kMaxScore;
    return requested_bytes * engine::kMaxScore / capacity_bytes;
  }
};

// The newer gate favours spare room, and its forerunner a tight fit.
ScoreShape default_shape(const model::Release& release) {
  return release.storage_capacity_scoring ? ScoreShape{{0, 10}, {100, 0}} : ScoreShape{{0, 0}, {100, 10}};
}

}  // namespace

CapacityScore::CapacityScore(const ScoreShape& configured, const model::Release& release)
    : shape_(configured.empty() ? default_shape(release) : configured),
      scores_provisioning_(release.storage_capacity_scoring) {}

std::int64_t CapacityScore::of(std::span<const DelayedClaims::Supply> supplies) const {
  const bool has_volumes = std::ranges::any_of(supplies, &DelayedClaims::Supply::is_volume);
  if (!has_volumes && !scores_provisioning_) return 0;
  std::map<Symbol, ClassUse> classes;
  for (const DelayedClaims::Supply& supply : supplies) {
    if (supply.is_volume != has_volumes) continue;
    ClassUse& use = classes[supply.storage_class];
    use.requested_bytes += supply.requested_bytes;
    // Claims that are provisioned share their class's room.
    use.capacity_bytes = supply.capacity_bytes + (has_volumes ? use.capacity_bytes : 0);
  }
  if (classes.empty()) return 0;
  std::int64_t sum = 0;
  for (const auto& [name, use] : classes) sum += along_shape(shape_, use.percent());
  return std::llround(static_cast<double>(sum) / static_cast<double>(classes.size()));
}

}  // namespace stowage::plugins::volumes
