#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "perf/scheduler_perf/selection.h"
#include "perf/scheduler_perf/workload.h"

namespace stowage::perf {

// The selected workloads of a scheduler_perf configuration, in its order. `path` names it in errors, and
// the paths in it start from its folder. Throws kube::InputError.
std::vector<Workload> read_suite(std::string_view text, const std::string& path, const Selection& selection);

}  // namespace stowage::perf
