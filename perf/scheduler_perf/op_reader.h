#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/input/value.h"
#include "perf/scheduler_perf/fields.h"
#include "perf/scheduler_perf/workload.h"

namespace stowage::perf {

// What a test case has of Dynamic Resource Allocation, such as "createResourceDriver", if anything.
std::optional<std::string> find_use_of_dra(kube::Value test_case, TemplateFiles& files);

// The `workloadTemplate` of a test case for one set of parameters, with `createPodSets` unrolled.
// It makes the first object of each template, so that most mistakes show before anything runs.
std::vector<Op> read_ops(kube::Value test_case, Params& params, TemplateFiles& files);

}  // namespace stowage::perf
