#pragma once

#include <vector>

#include "kube/input/value.h"
#include "perf/scheduler_perf/fields.h"
#include "perf/scheduler_perf/workload.h"

namespace stowage::perf {

// The `workloadTemplate` of a test case for one set of parameters, with `createPodSets` unrolled.
// It makes the first object of each template, so that most mistakes show before anything runs.
std::vector<Op> read_ops(kube::Value test_case, Params& params, TemplateFiles& files,
                         const model::Release& release);

}  // namespace stowage::perf
