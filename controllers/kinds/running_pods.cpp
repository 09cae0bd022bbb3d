#include "controllers/kinds/running_pods.h"

#include <fnmatch.h>

#include <algorithm>

#include "controllers/workloads/ownership.h"
#include "model/names.h"

namespace stowage::controllers {

bool is_same_resource(const model::OwnerReference& a, const model::OwnerReference& b) {
  return a.name == b.name && a.kind == b.kind &&
         model::api_group(a.api_version.view()) == model::api_group(b.api_version.view());
}

RunningPods::RunningPods(const engine::Cluster& cluster, const std::vector<model::Symbol>& namespaces)
    : objects_(cluster.objects()) {
  for (const model::Symbol& ns : namespaces) namespaces_.try_emplace(ns);
  for (const engine::PodRecord* record : cluster.pods()) {
    const model::Pod& pod = *record->pod;
    const auto home = namespaces_.find(pod.ns);
    if (home == namespaces_.end() || pod.is_finished() || pod.terminating) continue;
    Namespace& index = home->second;
    for (const model::Label& label : pod.labels) index.by_label_value[label.value].push_back(record);
    if (!pod.controller) continue;
    index.by_owner[pod.controller->name].push_back(record);
    if (const model::OwnerReference* outer = outer_owner(pod)) index.by_owner[outer->name].push_back(record);
    if (!direct_workload(pod)) index.of_custom_kinds.push_back(record);
  }
}

const model::OwnerReference* RunningPods::outer_owner(const model::Pod& pod) const {
  const std::optional<WorkloadName> top = top_workload(pod, objects_);
  const model::Object* workload = top ? objects_.find(top->kind, top->ns, top->name) : nullptr;
  return workload != nullptr ? workload->controller.get() : nullptr;
}

PodRecords RunningPods::pods_of(const ParsedResource& resource, const Translation& translation) const {
  const Namespace& index = namespaces_.at(resource.ns);
  const auto listed = [](const auto& lists, const model::Symbol& key) {
    const auto found = lists.find(key);
    return found != lists.end() ? std::span(found->second) : std::span<const engine::PodRecord* const>();
  };
  PodRecords pods;
  for (const engine::PodRecord* record : listed(index.by_owner, resource.reference->name)) {
    const model::OwnerReference* outer = outer_owner(*record->pod);
    if (is_same_resource(outer != nullptr ? *outer : *record->pod->controller, *resource.reference))
      pods.push_back(record);
  }
  if (!translation.labels.empty()) {
    const model::Label& rarest = *std::ranges::min_element(
        translation.labels, {},
        [&](const model::Label& label) { return listed(index.by_label_value, label.value).size(); });
    for (const engine::PodRecord* record : listed(index.by_label_value, rarest.value)) {
      if (model::contains_all(record->pod->labels, translation.labels)) pods.push_back(record);
    }
  }
  for (const std::string& pattern : translation.owners) {
    for (const engine::PodRecord* record : index.of_custom_kinds) {
      const std::string owner =
          record->pod->controller->kind.str() + '/' + record->pod->controller->name.str();
      if (fnmatch(pattern.c_str(), owner.c_str(), 0) == 0) pods.push_back(record);
    }
  }
  std::ranges::sort(pods, {}, &engine::PodRecord::arrival);
  pods.erase(std::unique(pods.begin(), pods.end()), pods.end());
  return pods;
}

std::vector<PodRecords> RunningPods::by_pod_set(const ParsedResource& resource,
                                                const Translation& translation) const {
  const std::vector<PodSet>& sets = translation.pod_sets;
  std::vector<PodRecords> result(sets.size());
  for (const engine::PodRecord* record : pods_of(resource, translation)) {
    const auto set = std::ranges::find_if(
        sets, [&](const PodSet& each) { return model::contains_all(record->pod->labels, each.labels); });
    // A state that was written by hand may leave the operator's labels out.
    const bool is_only_choice = sets.size() == 1 && record->pod->controller &&
                                is_same_resource(*record->pod->controller, *resource.reference);
    if (set != sets.end() || is_only_choice)
      result[set != sets.end() ? set - sets.begin() : 0].push_back(record);
  }
  return result;
}

}  // namespace stowage::controllers
