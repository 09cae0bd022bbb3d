#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "model/node.h"
#include "model/pod.h"
#include "model/workload.h"

// What the controllers of Kubernetes make. Nothing here is admitted yet: see controllers/admission.
namespace stowage::controllers {

struct Expansion {
  // A Deployment's ReplicaSet, a CronJob's Job, a StatefulSet's claims. Add each unless one of its name
  // exists: a StatefulSet takes over the claims that it finds.
  std::vector<std::shared_ptr<model::Object>> objects;
  // Replicas share one spec, unless each has its own node or claims.
  std::vector<std::shared_ptr<model::Pod>> pods;
};

// How many pods expand() makes, without making any. Only a DaemonSet reads `nodes`.
std::uint64_t count_pods(const model::Workload& workload, std::span<const model::Node* const> nodes);

// The pods that run at once when the workload is fully rolled out; for a CronJob, those of one run.
// Their names are the same in every run.
Expansion expand(const model::Workload& workload, std::span<const model::Node* const> nodes);

// The pod that a DaemonSet puts on this node, still to be scheduled. Null if it puts none.
// It is named after the node, so that calls for different nodes never give one name.
std::shared_ptr<model::Pod> daemon_pod(const model::Workload& daemon_set, const model::Node& node);

// The claims of a new pod's generic ephemeral volumes. Add each unless one of its name exists.
std::vector<std::shared_ptr<model::PersistentVolumeClaim>> ephemeral_claims(const model::Pod& pod);

}  // namespace stowage::controllers
