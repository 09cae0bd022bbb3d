#pragma once

#include <functional>
#include <type_traits>

#include "api/answers/answer.h"
#include "api/json/plans.h"
#include "stowage/plans.h"

namespace stowage::api {

// `Kind` is a Consolidation, a Provision or a DrainPlan.
template <class Kind>
class PlanAnswer final : public Answer {
 public:
  explicit PlanAnswer(const std::function<Kind()>& make_plan) {
    timed([&] { plan = make_plan(); });
    bool falls_short = !plan.unplaced.empty();
    if constexpr (std::is_same_v<Kind, DrainPlan>) {
      falls_short |= !plan.blocked.empty();
      lost_pods = plan.lost.size();
    }
    verdict = plan.has_unknown ? ExitCode::unknown : falls_short ? ExitCode::unplaced : ExitCode::success;
    warn(plan.warnings);
  }
  void add_fields(kube::JsonWriter& json) const override { add_plan_fields(json, plan); }

  Kind plan;
};

}  // namespace stowage::api
