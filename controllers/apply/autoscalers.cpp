#include "controllers/apply/autoscalers.h"

#include <algorithm>

namespace stowage::controllers {

std::optional<WorkloadName> autoscaler_target(const model::HorizontalPodAutoscaler& autoscaler) {
  using model::Kind;
  const std::string_view version = autoscaler.target.api_version.view();
  // Other API groups reuse these kinds' names, and all of those have a dot.
  if (version.find('.') != std::string_view::npos) return std::nullopt;
  for (const Kind kind :
       {Kind::Deployment, Kind::StatefulSet, Kind::ReplicaSet, Kind::ReplicationController}) {
    if (autoscaler.target.kind == model::info(kind).name)
      return WorkloadName{kind, autoscaler.ns, autoscaler.target.name};
  }
  return std::nullopt;
}

Autoscalers::Autoscalers(const model::ObjectStore& objects, bool at_maximum) {
  objects.for_each<model::HorizontalPodAutoscaler>([&](const model::HorizontalPodAutoscaler& autoscaler) {
    const std::optional<WorkloadName> target = autoscaler_target(autoscaler);
    if (!target) return;
    bounds_.insert(
        {*target, {at_maximum ? autoscaler.max_replicas : autoscaler.min_replicas, autoscaler.max_replicas}});
  });
}

std::int32_t Autoscalers::replicas(const model::Object& workload, std::int32_t count) const {
  const auto [first, last] = bounds_.equal_range(name_of_workload(workload));
  for (auto at = first; at != last && count != 0; ++at)
    count = std::clamp(count, at->second.least, at->second.most);
  return count;
}

}  // namespace stowage::controllers
