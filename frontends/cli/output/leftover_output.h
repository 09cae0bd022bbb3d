#pragma once

#include <string>
#include <vector>

#include "api/triage/triage.h"
#include "frontends/cli/output/report.h"
#include "stowage/placement.h"

// Why workloads and pods did not get what they wanted, and what would help.
namespace stowage::cli {

// What each workload that is stuck or unknown waits for.
Report::Section stuck_notes(const Placements& rows, const api::Triage& triage, Detail detail);
// Each cause once, with the pods that it leaves without a node.
Report::Section leftover_notes(const Placements& rows, const api::Triage& triage, Detail detail);
// A line for each of the largest troubles.
std::vector<std::string> advice_on(const Placements& rows, const api::Triage& triage);

}  // namespace stowage::cli
