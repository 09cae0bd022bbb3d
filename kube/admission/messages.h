#pragma once

#include <string>
#include <vector>

#include "kube/admission/admission.h"
#include "model/quantity.h"

namespace stowage::kube {

// An amount in Kubernetes' canonical notation. Upstream remembers whether it was written in powers of
// 1000 or 1024; the model does not, so bytes take whichever is shorter.
std::string format_amount(const model::Symbol& resource, model::Quantity amount);

// As upstream joins errors: nothing, the only one, or "[first, second]" without repeats.
Rejection join_problems(const std::vector<std::string>& problems);

}  // namespace stowage::kube
