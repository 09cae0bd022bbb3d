#pragma once

#include "api/answers/placing.h"
#include "frontends/cli/output/report.h"

namespace stowage::cli {

Report explanation_report(const api::ExplainAnswer& explained, bool wide);

}  // namespace stowage::cli
