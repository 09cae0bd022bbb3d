#pragma once

#include <compare>
#include <optional>
#include <set>

#include "model/object_store.h"
#include "model/workload.h"

namespace stowage::controllers {

struct WorkloadName {
  model::Kind kind;
  model::Symbol ns;
  model::Symbol name;
  friend bool operator==(const WorkloadName&, const WorkloadName&) = default;
  friend std::strong_ordering operator<=>(const WorkloadName&, const WorkloadName&) = default;
};

inline WorkloadName name_of_workload(const model::Object& workload) {
  return {workload.kind, workload.ns, workload.name};
}

struct WorkloadNameHash {
  std::size_t operator()(const WorkloadName& name) const { return name.ns.hash() * 31 + name.name.hash(); }
};

// The workload that an object's controller reference names. Nothing if that is of no built-in kind.
std::optional<WorkloadName> direct_workload(const model::Object& object);

// The outermost workload that controls a pod, ReplicaSet or Job: the Deployment, not its ReplicaSet.
// If `objects` lacks the ReplicaSet, its name and the pod's `pod-template-hash` tell the Deployment.
// The pods that expand() makes for a CronJob need no Job in `objects` either.
std::optional<WorkloadName> top_workload(const model::Object& object, const model::ObjectStore& objects);

// On the pods of a stand-in: "Kind/name" of the custom resource whose pods they are.
inline constexpr const char* kCustomResourceAnnotation = "stowage.io/custom-resource";

// Some workloads, to ask which objects are theirs.
class WorkloadSet {
 public:
  void add(const model::Workload& workload) { names_.insert({workload.kind, workload.ns, workload.name}); }
  bool empty() const { return names_.empty(); }

  // Whether one of them controls this pod, ReplicaSet or Job, directly or through an object of `objects`.
  bool controls(const model::Object& object, const model::ObjectStore& objects) const;

 private:
  std::set<WorkloadName> names_;
};

}  // namespace stowage::controllers
