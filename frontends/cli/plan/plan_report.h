#pragma once

#include <string_view>

#include "frontends/cli/output/report.h"
#include "stowage/plans.h"

namespace stowage::cli {

// `freed_resource` is that of --free, if it was given.
Report plan_report(const Consolidation& plan, std::string_view freed_resource, Detail detail);
Report plan_report(const Provision& plan, Detail detail);
Report plan_report(const DrainPlan& plan, Detail detail);

}  // namespace stowage::cli
