#pragma once

#include "controllers/disruption/disruption.h"

// Brings what a ControllerManager reports into line with what a disruption did.
namespace stowage::controllers {

// These move the row of each replacement out of `others`, to the pod that it replaces. The first is for those
// that have that pod's name. An applied workload's controller names its new pods itself, so the second gives
// them to its displaced pods in turn, under their names.
void move_rows_by_name(DisruptionOutcome& outcome);
void move_rows_by_workload(DisruptionOutcome& outcome, const model::ObjectStore& objects);

// An applied workload is not stuck if it lacks only pods that are lost.
void excuse_lost_pods(DisruptionOutcome& outcome, const model::ObjectStore& objects);

}  // namespace stowage::controllers
