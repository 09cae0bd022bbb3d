#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>

#include "controllers/admission/admission.h"
#include "controllers/admission/injection.h"
#include "controllers/workloads/ownership.h"
#include "kube/decode/warnings.h"

namespace stowage::controllers {

// What admission added to the running pods of some workloads, to be added to their new pods too.
class Injections {
 public:
  // Compares a pod with the template that it was made from, so `objects` must still hold that. It learns
  // nothing if it cannot tell which template that is, or if it has seen a pod of that workload.
  // Returns whether it knows the pod's workload now.
  bool learn(const model::Pod& running, const model::ObjectStore& objects, PodAdmission& admission);
  // For a pod that is yet to be admitted.
  void add_to(model::Pod& pod, const model::ObjectStore& objects, kube::Warnings& warnings);

 private:
  struct Entry {
    Injection injection;
    // The last spec that it was added to, and the result, so that replicas go on sharing theirs.
    std::optional<model::Shared<model::PodSpec>> original = {};
    model::Shared<model::PodSpec> injected = {};
  };

  absl::flat_hash_map<WorkloadName, std::optional<Entry>, WorkloadNameHash> by_workload_;
  bool has_any_ = false;
};

}  // namespace stowage::controllers
