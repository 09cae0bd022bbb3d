#include "engine/cluster/gang_index.h"

#include <optional>

namespace stowage::engine {

void GangIndex::add(PodRecord& pod) {
  const std::optional<GangName> gang = gang_of(*pod.pod);
  pod.in_gang = gang.has_value();
  if (gang) gangs_[*gang].insert(&pod);
}

void GangIndex::remove(PodRecord& pod) {
  if (!pod.in_gang) return;
  pod.in_gang = false;
  const auto entry = gangs_.find(*gang_of(*pod.pod));
  entry->second.erase(&pod);
  if (entry->second.empty()) gangs_.erase(entry);
}

}  // namespace stowage::engine
