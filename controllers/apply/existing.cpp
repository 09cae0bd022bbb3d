#include "controllers/apply/existing.h"

namespace stowage::controllers {

ExistingObjects::ExistingObjects(const engine::Cluster& cluster,
                                 const std::vector<const model::Workload*>& workloads) {
  using model::Kind;
  if (workloads.empty()) return;
  for (const model::Workload* workload : workloads) {
    namespaces_.insert(workload->ns);
    owned_.try_emplace(name_of_workload(*workload));
  }
  for (const Kind kind : {Kind::ReplicaSet, Kind::Job, Kind::ControllerRevision}) {
    for (const auto& [name, object] : cluster.objects().all(kind)) {
      if (Owned* owner = owner_of(*object, cluster.objects())) owner->children.push_back(object);
    }
  }
  const std::vector<const engine::PodRecord*> pods = cluster.pods();
  const model::Pod* last = nullptr;
  Owned* owner = nullptr;
  parallel::pipeline(
      pods.size(), 12, [&](std::size_t i) { parallel::prefetch_line(pods[i]); },
      [&](std::size_t i) {
        parallel::prefetch_line(&pods[i]->pod->ns);
        parallel::prefetch_line(&pods[i]->pod->controller);
      },
      [&](std::size_t i) { parallel::prefetch_line(pods[i]->pod->controller.get()); },
      [&](std::size_t i) {
        const model::Pod& pod = *pods[i]->pod;
        // Replicas are neighbours, and share their reference.
        if (last == nullptr || last->controller != pod.controller || last->ns != pod.ns)
          owner = owner_of(pod, cluster.objects());
        last = &pod;
        if (owner != nullptr) owner->pods.push_back(pods[i]);
      });
}

ExistingObjects::Owned* ExistingObjects::owner_of(const model::Object& object,
                                                  const model::ObjectStore& objects) {
  if (!object.controller || !namespaces_.contains(object.ns)) return nullptr;
  const std::optional<WorkloadName> direct = direct_workload(object);
  if (!direct) return nullptr;
  const auto [known, is_new] = by_direct_owner_.try_emplace(*direct, nullptr);
  if (is_new) {
    auto found = owned_.find(*top_workload(object, objects));
    if (found == owned_.end()) found = owned_.find(*direct);
    if (found != owned_.end()) known->second = &found->second;
  }
  return known->second;
}

}  // namespace stowage::controllers
