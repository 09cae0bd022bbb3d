#pragma once

#include <string_view>

#include "api/answers/questions.h"
#include "frontends/cli/output/report.h"

namespace stowage::cli {

Report what_if_report(const api::WhatIfAnswer& whole, Detail detail);
Report failures_report(const api::FailuresAnswer& whole, std::string_view label, Detail detail);

}  // namespace stowage::cli
