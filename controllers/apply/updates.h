#pragma once

#include "controllers/admission/admission.h"
#include "model/workload.h"

// What applying a manifest does to an object that exists.
namespace stowage::controllers {

// Whether the stored template would stay as it is.
bool has_same_template(const model::Workload& applied, const model::Workload& stored);
// For templates that seem to differ: whether that may be only because the state leaves values out.
bool may_be_same_template(const model::Workload& applied, const model::Workload& stored);

// The API server refuses a change to a field that is immutable.
Rejection check_update(const model::Workload& applied, const model::Workload& stored);

// Gives `applied` what applying leaves alone: its identity, its status, a count that it does not state and,
// if the template is the same, what others added to that.
void keep_stored_fields(model::Workload& applied, const model::Workload& stored);

// Whether a CronJob's runs are as they were.
bool has_same_runs(const model::Workload& applied, const model::Workload& stored);

// Whether an admitted pod differs from the one that runs in nothing that placement reads, so that it stays.
bool is_update_in_place(const model::Pod& applied, const model::Pod& running);

}  // namespace stowage::controllers
