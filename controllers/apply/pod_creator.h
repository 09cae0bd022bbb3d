#pragma once

#include <memory>

#include "controllers/apply/workload_controller.h"

namespace stowage::controllers {

// For a pod that is applied by itself, and must wait for its turn: it is created once, when that is allowed.
std::unique_ptr<WorkloadController> make_pod_creator(ControllerContext& context, model::PodRef pod);

}  // namespace stowage::controllers
