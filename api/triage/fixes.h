#pragma once

#include "api/triage/replay.h"
#include "api/triage/triage.h"
#include "stowage/questions.h"

namespace stowage::api {

// The smallest fixes for each cause in `unfixed`, which is the answer that `replay` comes to without any, and
// for each of its workloads that is stuck. Progress counts those.
FoundFixes search_fixes(Replay& replay, const WhatIf& unfixed, const Control& control);

}  // namespace stowage::api
