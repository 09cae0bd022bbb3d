#pragma once

#include "controllers/admission/admission.h"
#include "model/policy.h"

// The LimitRanger admission plugin.
namespace stowage::controllers {

void default_limit_range(model::LimitRange& range);

// Fills in the requests and limits that containers still lack.
void apply_limit_range(const model::LimitRange& range, model::PodSpec& spec);

// Refuses a pod outside the minimum, the maximum or the ratio.
Rejection check_limit_range(const model::LimitRange& range, const model::Pod& pod);
Rejection check_limit_range(const model::LimitRange& range, const model::PersistentVolumeClaim& claim);

}  // namespace stowage::controllers
