#pragma once

#include <memory>

#include "model/pod.h"
#include "model/workload.h"

namespace stowage::controllers {

// What an object that `owner` controls says of it.
std::shared_ptr<const model::OwnerReference> controller_reference(const model::Object& owner);

// What all of a workload's pods have in common. It has no name yet, and shares the template's spec.
model::Pod pod_from_template(const model::Workload& workload);
// The same from one of its earlier templates.
model::Pod pod_from_template(const model::Workload& workload, const model::Pod& source);

// The `pod-template-hash` or `controller-revision-hash` of pods from a template that is new to the cluster.
// Each `collision` gives another.
model::Symbol revision_label(const model::Workload& workload, std::uint64_t collision = 0);

// How many pods it asks for at once. Not for a DaemonSet.
std::int64_t replica_count(const model::Workload& workload);

}  // namespace stowage::controllers
