#pragma once

#include "controllers/admission/admission.h"
#include "model/policy.h"

// The Priority and RuntimeClass admission plugins. Each does all that it can even if it refuses the pod.
namespace stowage::controllers {

// Of several, the one of lowest value. Null if there is none.
const model::PriorityClass* default_priority_class(const model::ObjectStore& objects);

Rejection admit_priority(model::PodSpec& spec, Arrival arrival, const model::ObjectStore& objects,
                         const model::PriorityClass* default_class);

Rejection admit_runtime_class(model::PodSpec& spec, Arrival arrival, const model::ObjectStore& objects);

}  // namespace stowage::controllers
