#pragma once

#include <string>
#include <string_view>

namespace stowage::model {

// Kueue suspends a job that has this label, and resumes it once its queue has the quota.
inline constexpr std::string_view kKueueQueueLabel = "kueue.x-k8s.io/queue-name";

// The warning for such a job.
inline std::string kueue_assumption(const std::string& job) {
  return job +
         " waits for Kueue, whose quotas and flavors stowage does not read; the answer assumes that Kueue "
         "admits it";
}

}  // namespace stowage::model
