#include "controllers/apply/autoscalers.h"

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
    // One that stands in for a ScaledObject has KEDA's own minimum, which a real one never has below 1.
    const Bounds bounds = {at_maximum ? autoscaler.max_replicas : autoscaler.min_replicas,
                           autoscaler.max_replicas, autoscaler.applied && autoscaler.controller};
    if (const std::optional<WorkloadName> target = autoscaler_target(autoscaler)) {
      bounds_.insert({*target, bounds});
    } else {
      custom_bounds_.insert({{autoscaler.target.kind, autoscaler.ns, autoscaler.target.name}, bounds});
    }
  });
}

std::int32_t Autoscalers::replicas(const model::Object& workload, std::int32_t count) const {
  const auto [first, last] = bounds_.equal_range(name_of_workload(workload));
  for (auto at = first; at != last; ++at) count = at->second.hold(count);
  return count;
}

bool Autoscalers::scales(const model::OwnerReference& resource, const model::Symbol& ns) const {
  return custom_bounds_.contains({resource.kind, ns, resource.name});
}

std::int32_t Autoscalers::replicas(const model::OwnerReference& resource, const model::Symbol& ns,
                                   std::int32_t count) const {
  const auto [first, last] = custom_bounds_.equal_range({resource.kind, ns, resource.name});
  for (auto at = first; at != last; ++at) count = at->second.hold(count);
  return count;
}

}  // namespace stowage::controllers
