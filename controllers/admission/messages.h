#pragma once

#include <string>
#include <vector>

#include "controllers/admission/admission.h"
#include "model/quantity.h"

namespace stowage::controllers {

// As upstream joins errors: nothing, the only one, or "[first, second]" without repeats.
Rejection join_problems(const std::vector<std::string>& problems);

}  // namespace stowage::controllers
