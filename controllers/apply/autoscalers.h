#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "controllers/workloads/ownership.h"
#include "model/workload.h"

namespace stowage::controllers {

// Nothing if it scales a kind that is not built in.
std::optional<WorkloadName> autoscaler_target(const model::HorizontalPodAutoscaler& autoscaler);

// What HorizontalPodAutoscalers do without metrics: they hold a count between their bounds.
class Autoscalers {
 public:
  Autoscalers(const model::ObjectStore& objects, bool at_maximum);

  // The count that a workload comes to from this one. An autoscaler leaves a count of 0 alone.
  std::int32_t replicas(const model::Object& workload, std::int32_t count) const;

 private:
  struct Bounds {
    std::int32_t least;
    std::int32_t most;
  };
  std::multimap<WorkloadName, Bounds> bounds_;
};

}  // namespace stowage::controllers
