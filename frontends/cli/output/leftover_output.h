#pragma once

#include "frontends/cli/output/report.h"
#include "stowage/placement.h"

// Why workloads and pods did not get what they wanted.
namespace stowage::cli {

// What each workload that is stuck or unknown waits for.
Report::Section stuck_notes(const Placements& rows, bool wide);
// Each cause once, with the pods that it leaves without a node.
Report::Section leftover_notes(const Placements& rows, bool wide);

}  // namespace stowage::cli
