#pragma once

#include <memory>

#include "controllers/apply/apply_plan.h"
#include "controllers/apply/existing.h"
#include "controllers/apply/workload_controller.h"

// The controllers that replace their pods when the template changes. Each follows upstream's of its name.
namespace stowage::controllers {

std::unique_ptr<WorkloadController> make_deployment_controller(ControllerContext& context,
                                                               const ApplyPlan::Turn& turn,
                                                               const ExistingObjects::Owned& owned);
std::unique_ptr<WorkloadController> make_stateful_set_controller(ControllerContext& context,
                                                                 const ApplyPlan::Turn& turn,
                                                                 const ExistingObjects::Owned& owned);
std::unique_ptr<WorkloadController> make_daemon_set_controller(ControllerContext& context,
                                                               const ApplyPlan::Turn& turn,
                                                               const ExistingObjects::Owned& owned);

}  // namespace stowage::controllers
