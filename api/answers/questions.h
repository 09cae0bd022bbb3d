#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "api/answers/answer.h"
#include "api/answers/tally.h"
#include "api/triage/triage.h"
#include "stowage/questions.h"

// `usage`, `capacity` and `what-if`.
namespace stowage::api {

class UsageAnswer final : public Answer {
 public:
  explicit UsageAnswer(const Session& cluster);
  void add_fields(kube::JsonWriter& json) const override;

  Usage usage;
};

// It leaves its changes in the cluster.
class CapacityAnswer final : public Answer {
 public:
  // Fewer sets than `least` are a failure.
  CapacityAnswer(Session& cluster, const CapacityQuestion& question, std::int64_t least);
  void add_fields(kube::JsonWriter& json) const override;

  Capacity capacity;

 private:
  CapacityQuestion question_;
};

// It leaves its changes in the cluster.
class WhatIfAnswer final : public Answer {
 public:
  WhatIfAnswer(Session& cluster, const WhatIfQuestion& question, bool seeks_fixes);
  void add_fields(kube::JsonWriter& json) const override;

  WhatIf outcome;
  Tally covered;
  Triage triage;
  std::vector<std::string> likes;  // The nodes that were copied, as the user named them.
};

class FailuresAnswer final : public Answer {
 public:
  FailuresAnswer(const Session& cluster, const WhatIfQuestion& question, std::string_view label);
  void add_fields(kube::JsonWriter& json) const override;

  Failures failures;
  FailAs fail_as;
  std::vector<std::string> likes;
};

// How many pods or workloads fall short in the worse of its two cases.
std::size_t trouble_in(const Scenario& scenario);

}  // namespace stowage::api
