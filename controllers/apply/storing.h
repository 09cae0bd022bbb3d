#pragma once

#include <memory>
#include <vector>

#include "controllers/apply/apply_plan.h"
#include "controllers/cluster/api_server.h"
#include "stowage/objects.h"

// The first half of applying manifests: every object but the pods goes into the cluster.
namespace stowage::controllers {

using NewObject = std::shared_ptr<model::Object>;

// A pod or a workload of the manifests, or an object that the API server refused.
struct AppliedObject {
  NewObject object;
  std::vector<Hook> hook_turns = {};  // Empty unless it is a hook that ends.
  Rejection refusal = {};

  // Of a workload.
  WorkloadRef before = {};  // Null if the cluster lacked it, or if it `replaces`.
  bool same_template = false;
  bool replaces = false;  // The pods that it has vanish.

  const model::Workload& workload() const { return static_cast<const model::Workload&>(*object); }
  bool is_stored_workload() const { return model::is_workload(object->kind) && !refusal; }
};

// Takes out the hooks that do not run on install or upgrade.
void drop_idle_hooks(std::vector<NewObject>& objects, const ApplyOptions& options);

// Stores what admission reads: nodes, namespaces, classes, volumes, LimitRanges and quotas.
void store_settings(const std::vector<NewObject>& objects, engine::Cluster& cluster);

// Stores the rest. The result is in input order, with each workload that only its autoscaler changes.
std::vector<AppliedObject> store_objects(std::vector<NewObject> objects, const ApplyOptions& options,
                                         ApiServer& api);

void warn_of_double(const model::Object& object, kube::Warnings& warnings);

}  // namespace stowage::controllers
