#include "kube/decode/workloads/job_failure.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include <limits>

#include "kube/decode/parts.h"

namespace stowage::kube::decode {
namespace {

model::PodFailureRule read_failure_rule(DecodeContext& /*context*/, Value item) {
  model::PodFailureRule rule;
  rule.action = read_enum(item.required("action"), {"FailJob", "FailIndex", "Ignore", "Count"}, rule.action);
  for (const Value pattern : item["onPodConditions"].items()) {
    rule.on_disruption |= pattern["type"].string() == "DisruptionTarget" &&
                          (!pattern["status"] || pattern["status"].string() == "True");
  }
  if (const Value codes = item["onExitCodes"]) {
    rule.on_exit_codes = {.is_not_in = read_enum(codes.required("operator"), {"In", "NotIn"}, false)};
    for (const Value code : codes["values"].items()) rule.on_exit_codes->values.push_back(code.int32());
  }
  return rule;
}

// Of a list such as "1,3-5".
std::int64_t count_indexes(Value list) {
  std::int64_t count = 0;
  for (const auto range : absl::StrSplit(std::string(list.string()), ',', absl::SkipEmpty())) {
    const std::size_t dash = range.find('-');
    std::int32_t first = 0;
    std::int32_t last = 0;
    if (!absl::SimpleAtoi(range.substr(0, dash), &first) ||
        !absl::SimpleAtoi(dash == std::string::npos ? range : range.substr(dash + 1), &last) ||
        last < first) {
      list.fail("is not a list of indexes such as \"1,3-5\"");
    }
    count += std::int64_t{last} - first + 1;
  }
  return count;
}

}  // namespace

model::JobFailurePolicy read_job_failure_policy(DecodeContext& context, Value spec, Value status) {
  model::JobFailurePolicy policy;
  policy.backoff_limit_per_index = read_count(spec["backoffLimitPerIndex"]);
  if (policy.backoff_limit_per_index) policy.backoff_limit = std::numeric_limits<std::int32_t>::max();
  policy.backoff_limit = read_count(spec["backoffLimit"]).value_or(policy.backoff_limit);
  policy.max_failed_indexes = read_count(spec["maxFailedIndexes"]);
  policy.rules = read_list(context, spec["podFailurePolicy"]["rules"], read_failure_rule);
  policy.waits_for_pod_end = read_enum(spec["podReplacementPolicy"], {"TerminatingOrFailed", "Failed"},
                                       static_cast<bool>(spec["podFailurePolicy"]));
  policy.failed_pods = read_count(status["failed"]).value_or(0);
  policy.failed_indexes = count_indexes(status["failedIndexes"]);
  return policy;
}

}  // namespace stowage::kube::decode
