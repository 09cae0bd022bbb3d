#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "api/answers/tally.h"
#include "api/triage/triage.h"
#include "frontends/cli/output/report.h"
#include "stowage/placement.h"

// The rows of place and what-if, for people. Row i of a what-if was displaced from `origins[i]`.
namespace stowage::cli {

using Origins = std::span<const std::string>;

using api::Tally;

// `which` follows the word "pods", to tell them from others in the same report.
std::string sentence_on(const Tally& covered, std::string_view which = {});
Colour colour_of(const Tally& covered);
Colour colour_of(Status status);
// "Deployment/cart" or "Gang/train". Empty for a pod that is in neither.
std::string workload_title(const Placement& row);

// A table of workloads or, if `wide`, of pods; who was evicted; and why workloads are stuck and pods left
// over.
void add_placement_sections(Report& report, const Placements& rows, const api::Triage& triage, Detail detail,
                            Origins origins = {});

}  // namespace stowage::cli
