#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace stowage::model {

// One rule of a Job's `podFailurePolicy`.
struct PodFailureRule {
  enum class Action : std::uint8_t { FailJob, FailIndex, Ignore, Count };
  struct ExitCodes {
    bool is_not_in = false;
    std::vector<std::int32_t> values;
  };

  Action action = Action::Count;
  bool on_disruption = false;  // It matches the condition DisruptionTarget=True.
  std::optional<ExitCodes> on_exit_codes;
};

// What a Job does when one of its pods fails, and how many have.
struct JobFailurePolicy {
  std::int32_t backoff_limit = 6;
  std::optional<std::int32_t> backoff_limit_per_index;
  std::optional<std::int32_t> max_failed_indexes;
  std::vector<PodFailureRule> rules;
  bool waits_for_pod_end = false;  // `podReplacementPolicy` is Failed.

  std::int32_t failed_pods = 0;
  std::int64_t failed_indexes = 0;
};

}  // namespace stowage::model
