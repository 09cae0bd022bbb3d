#pragma once

#include <memory>

#include "model/pod.h"
#include "model/workload.h"

namespace stowage::controllers {

// What an object that `owner` controls says of it.
std::shared_ptr<const model::OwnerReference> controller_reference(const model::Object& owner);

// What all of a workload's pods have in common. It has no name yet, and shares the template's spec.
model::Pod pod_from_template(const model::Workload& workload);

}  // namespace stowage::controllers
