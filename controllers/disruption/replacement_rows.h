#pragma once

#include "controllers/disruption/disruption.h"

// Brings what a ControllerManager reports into line with what a disruption did.
namespace stowage::controllers {

// Moves the row of each replacement out of `others`, to the pod that it replaces and under that pod's name.
void move_rows_to_displaced_pods(DisruptionOutcome& outcome, const model::ObjectStore& objects);

// An applied workload is not stuck if it lacks only pods that are lost.
void excuse_lost_pods(DisruptionOutcome& outcome, const model::ObjectStore& objects);

}  // namespace stowage::controllers
