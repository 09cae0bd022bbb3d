#pragma once

#include <string_view>
#include <vector>

#include "frontends/cli/output/placement_output.h"
#include "frontends/cli/output/report.h"
#include "stowage/questions.h"

namespace stowage::cli {

// `like` names the node that was copied, and is empty if none was.
Report what_if_report(const WhatIf& answer, const Tally& covered, std::string_view like, bool wide);

Report scenarios_report(const std::vector<Scenario>& scenarios, std::string_view label, bool wide);

}  // namespace stowage::cli
