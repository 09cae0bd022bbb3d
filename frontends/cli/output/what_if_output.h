#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "frontends/cli/output/placement_output.h"
#include "frontends/cli/output/report.h"
#include "stowage/questions.h"

namespace stowage::cli {

// The nodes that were copied, as the user named them.
using Likes = std::span<const std::string>;

Report what_if_report(const WhatIf& answer, const Tally& covered, Likes likes, bool wide);

// How many pods or workloads fall short in the worse of its two cases.
std::size_t trouble_in(const Scenario& scenario);
Report failures_report(const Failures& answer, std::string_view label, FailAs fail_as, Likes likes,
                       bool wide);

}  // namespace stowage::cli
