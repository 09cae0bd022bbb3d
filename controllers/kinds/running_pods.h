#pragma once

#include <absl/container/flat_hash_map.h>

#include <vector>

#include "controllers/kinds/translation.h"
#include "engine/cluster/cluster.h"

namespace stowage::controllers {

using PodRecords = std::vector<const engine::PodRecord*>;

// Whether an owner reference names this custom resource, in any version of its API.
bool is_same_resource(const model::OwnerReference& a, const model::OwnerReference& b);

// The pods that custom resources have in the cluster. It does not follow changes.
class RunningPods {
 public:
  // One pass over the cluster, for the pods of these namespaces.
  RunningPods(const engine::Cluster& cluster, const std::vector<model::Symbol>& namespaces);

  // For each of the translation's pod sets, those that have neither ended nor are about to.
  std::vector<PodRecords> by_pod_set(const ParsedResource& resource, const Translation& translation) const;

 private:
  struct Namespace {
    // By the name of their controller, and again by that of its controller.
    absl::flat_hash_map<model::Symbol, PodRecords, model::SymbolHash> by_owner;
    absl::flat_hash_map<model::Symbol, PodRecords, model::SymbolHash> by_label_value;
    PodRecords of_custom_kinds;
  };

  // Null unless the pod's controller is a workload of the cluster that has a controller.
  const model::OwnerReference* outer_owner(const model::Pod& pod) const;
  PodRecords pods_of(const ParsedResource& resource, const Translation& translation) const;

  const model::ObjectStore& objects_;
  absl::flat_hash_map<model::Symbol, Namespace, model::SymbolHash> namespaces_;
};

}  // namespace stowage::controllers
