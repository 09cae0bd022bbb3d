#include "api/session/input_limits.h"

#include <absl/container/flat_hash_set.h>
#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "controllers/admission/admission.h"
#include "controllers/apply/autoscalers.h"
#include "controllers/workloads/expansion.h"

namespace stowage::api {
namespace {

std::string with_commas(std::uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

// Counts the pods that applying makes at most, before anything is applied.
class PodForecast {
 public:
  PodForecast(const engine::Cluster& cluster, const Manifests& manifests,
              const std::vector<const model::Node*>& nodes)
      : stored_(cluster.objects()), nodes_(nodes), hpa_max_(manifests.options.hpa_max) {
    for (const kube::Manifest& manifest : manifests.applied) {
      for (const kube::Manifest::Entry& entry : manifest.entries) {
        if (model::is_workload(entry.object->kind))
          applied_.insert(controllers::name_of_workload(*entry.object));
      }
    }
    if (!manifests.options.controllers || manifests.applied.empty()) return;
    model::ObjectStore autoscalers;
    for (const auto& [name, object] : stored_.all(model::Kind::HorizontalPodAutoscaler))
      autoscalers.put(object);
    for_each_entry(manifests, [&](const kube::Manifest& /*manifest*/, const kube::Manifest::Entry& entry) {
      if (entry.object->kind == model::Kind::HorizontalPodAutoscaler) autoscalers.put(entry.object);
    });
    autoscalers_.emplace(autoscalers, hpa_max_);
  }

  // The state's objects come first.
  std::uint64_t pods_of(const model::ObjectRef& object) {
    if (object->kind == model::Kind::HorizontalPodAutoscaler && object->applied && autoscalers_) {
      const auto& autoscaler = static_cast<const model::HorizontalPodAutoscaler&>(*object);
      const std::optional<controllers::WorkloadName> target = controllers::autoscaler_target(autoscaler);
      return !target || applied_.contains(*target) ? 0
             : hpa_max_                            ? autoscaler.max_replicas
                                                   : autoscaler.min_replicas;
    }
    if (!model::is_workload(object->kind)) return 0;
    if (!object->applied) {
      if (applied_.contains(controllers::name_of_workload(*object))) state_workloads_.put(object);
      return 0;
    }
    model::Workload admitted = static_cast<const model::Workload&>(*object);
    controllers::admit_object(admitted, controllers::Arrival::applied, state_workloads_);
    controllers::admit_object(admitted, controllers::Arrival::applied, stored_);
    if (autoscalers_) admitted.replicas = autoscalers_->replicas(admitted, admitted.replicas.value_or(1));
    return controllers::count_pods(admitted, nodes_);
  }

 private:
  const model::ObjectStore& stored_;
  const std::vector<const model::Node*>& nodes_;
  bool hpa_max_;
  model::ObjectStore state_workloads_;  // An applied workload without `replicas` takes theirs.
  absl::flat_hash_set<controllers::WorkloadName, controllers::WorkloadNameHash> applied_;
  std::optional<controllers::Autoscalers> autoscalers_;
};

}  // namespace

std::vector<const model::Node*> nodes_after(engine::Cluster& cluster, const Manifests& manifests) {
  std::vector<const model::Node*> nodes;
  cluster.renumber();
  for (const engine::NodeRecord* record : cluster.nodes()) {
    if (record->live) nodes.push_back(record->node.get());
  }
  for_each_entry(manifests, [&](const kube::Manifest& /*manifest*/, const kube::Manifest::Entry& entry) {
    if (entry.object->kind != model::Kind::Node) return;
    nodes.push_back(static_cast<const model::Node*>(entry.object.get()));
  });
  // Of nodes with one name, the last stays.
  std::reverse(nodes.begin(), nodes.end());
  std::stable_sort(nodes.begin(), nodes.end(),
                   [](const auto* a, const auto* b) { return a->name < b->name; });
  nodes.erase(std::unique(nodes.begin(), nodes.end(), [](auto* a, auto* b) { return a->name == b->name; }),
              nodes.end());
  return nodes;
}

void check_limits(const engine::Cluster& cluster, const Manifests& manifests,
                  const std::vector<const model::Node*>& nodes, const kube::Limits& limits) {
  std::uint64_t node_total = cluster.node_count();
  std::uint64_t pod_total = cluster.pod_count();
  PodForecast forecast(cluster, manifests, nodes);
  for_each_entry(manifests, [&](const kube::Manifest& manifest, const kube::Manifest::Entry& entry) {
    const model::Object& object = *entry.object;
    if (object.kind == model::Kind::Node) {
      node_total += cluster.find_node(object.name) == nullptr ? 1 : 0;
    } else if (object.kind == model::Kind::Pod) {
      pod_total += cluster.pod_count() == 0 || cluster.find_pod(object.ns, object.name) == nullptr ? 1 : 0;
    } else {
      pod_total += forecast.pods_of(entry.object);
    }
    if (node_total <= limits.nodes && pod_total <= limits.pods) return;
    throw kube::InputError(
        manifest.origin(entry), kube::describe(object), {},
        node_total > limits.nodes
            ? fmt::format("this passes the limit of {} nodes", with_commas(limits.nodes))
            : fmt::format("this passes the limit of {} pods, replicas included", with_commas(limits.pods)));
  });
}

}  // namespace stowage::api
