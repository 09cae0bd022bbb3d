#include "engine/cluster/gang_index.h"

#include <string_view>

namespace stowage::engine {

DeclaredGang declared_gang(const Pod& pod) {
  DeclaredGang gang;
  const auto look_for = [&](GangName::Style style, const Labels& labels, std::string_view key) {
    for (const model::Label& label : labels) {
      if (gang.name == nullptr && label.key == key && !label.value.empty()) gang = {style, &label.value};
    }
  };
  look_for(GangName::Style::scheduler_plugins, pod.labels, "scheduling.x-k8s.io/pod-group");
  look_for(GangName::Style::volcano, pod.annotations, "scheduling.k8s.io/group-name");
  look_for(GangName::Style::volcano, pod.annotations, "scheduling.volcano.sh/group-name");
  look_for(GangName::Style::kueue, pod.labels, "kueue.x-k8s.io/pod-group-name");
  return gang;
}

std::optional<GangName> gang_of(const Pod& pod) {
  const DeclaredGang gang = declared_gang(pod);
  if (gang.name == nullptr) return std::nullopt;
  return GangName{gang.style, pod.ns, *gang.name};
}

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
