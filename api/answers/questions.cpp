#include "api/answers/questions.h"

#include <algorithm>

#include "api/json/questions.h"
#include "api/session/questions.h"
#include "questions/change.h"

namespace stowage::api {
namespace {

constexpr const char* kPreemptionMightHelp =
    "pods of lower priority may be in the way, and nobody was evicted: --preempt might change the answer";

std::vector<std::string> names_of_likes(const WhatIfQuestion& question) {
  std::vector<std::string> names;
  for (const WhatIfQuestion::Like& like : questions::likes_of(question))
    names.push_back(like.input ? like.input->path : like.node);
  return names;
}

}  // namespace

UsageAnswer::UsageAnswer(const Session& cluster) {
  timed([&] { usage = stowage::usage(cluster); });
}

void UsageAnswer::add_fields(kube::JsonWriter& json) const { add_usage_fields(json, usage); }

CapacityAnswer::CapacityAnswer(Session& cluster, const CapacityQuestion& question, std::int64_t least)
    : question_(question) {
  timed([&] { capacity = carry_out(cluster, question); });
  std::ranges::sort(capacity.nodes, {}, &Capacity::Share::name);
  if (capacity.sets < least) verdict = ExitCode::unplaced;
  if (capacity.ended_by == Status::unknown) {
    verdict = ExitCode::unknown;
    warnings.push_back("the capacity is unknown: " + capacity.message);
  }
  warn(capacity.warnings);
}

void CapacityAnswer::add_fields(kube::JsonWriter& json) const {
  add_capacity_fields(json, capacity, question_);
}

WhatIfAnswer::WhatIfAnswer(Session& cluster, const WhatIfQuestion& question, bool seeks_fixes)
    : likes(names_of_likes(question)) {
  timed([&] {
    if (seeks_fixes) triage.fixes = find_fixes(cluster, question);
    outcome = carry_out(cluster, question);
  });
  covered = tally(outcome.pods,
                  question.options.with_pending ? outcome.pods.size() : outcome.displaced_from.size());
  triage.causes = causes_in(outcome.pods);
  verdict = covered.exit_code();
  if (verdict == ExitCode::success && !outcome.stranded.empty()) verdict = ExitCode::unplaced;
  lost_pods = outcome.lost.size();
  warn(outcome.warnings);
  if (outcome.preemption_might_help) warnings.emplace_back(kPreemptionMightHelp);
  warn(outcome.pods.warnings());
  warn_of_unknown(outcome.pods.count(Status::unknown));
  warn(triage.fixes.warnings);
}

void WhatIfAnswer::add_fields(kube::JsonWriter& json) const {
  add_what_if_fields(json, outcome, triage, likes);
}

FailuresAnswer::FailuresAnswer(const Session& cluster, const WhatIfQuestion& question, std::string_view label)
    : fail_as(question.fail_as), likes(names_of_likes(question)) {
  timed([&] { failures = try_failures(cluster, label, question); });
  Tally worst;
  for (const Scenario& scenario : failures.scenarios) {
    worst.unplaced = std::max(worst.unplaced, trouble_in(scenario));
    worst.unknown = std::max(worst.unknown, scenario.unknown);
    lost_pods = std::max({lost_pods, scenario.lost, scenario.lost_in_outage});
  }
  verdict = worst.exit_code();
  warn(failures.warnings);
  if (failures.preemption_might_help) warnings.emplace_back(kPreemptionMightHelp);
  warn_of_unknown(worst.unknown);
}

void FailuresAnswer::add_fields(kube::JsonWriter& json) const {
  add_failure_fields(json, failures, fail_as, likes);
}

std::size_t trouble_in(const Scenario& scenario) {
  return std::max({scenario.unplaced, scenario.unplaced_in_outage, scenario.stuck, scenario.unknown});
}

}  // namespace stowage::api
