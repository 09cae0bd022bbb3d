#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <tuple>

#include "controllers/workloads/ownership.h"
#include "model/workload.h"

namespace stowage::controllers {

// Nothing if it scales a kind that is not built in.
std::optional<WorkloadName> autoscaler_target(const model::HorizontalPodAutoscaler& autoscaler);

// What HorizontalPodAutoscalers do without metrics: they hold a count between their bounds.
class Autoscalers {
 public:
  Autoscalers(const model::ObjectStore& objects, bool at_maximum);

  // The count that a workload comes to from this one. Only KEDA raises a count of 0.
  std::int32_t replicas(const model::Object& workload, std::int32_t count) const;
  // The same for a custom resource, which is its stand-in's controller.
  bool scales(const model::OwnerReference& resource, const model::Symbol& ns) const;
  std::int32_t replicas(const model::OwnerReference& resource, const model::Symbol& ns,
                        std::int32_t count) const;

 private:
  struct Bounds {
    std::int32_t least;
    std::int32_t most;
    bool raises_zero;

    std::int32_t hold(std::int32_t count) const {
      return count != 0 || raises_zero ? std::clamp(count, least, most) : 0;
    }
  };
  std::multimap<WorkloadName, Bounds> bounds_;
  std::multimap<std::tuple<model::Symbol, model::Symbol, model::Symbol>, Bounds>
      custom_bounds_;  // By kind, namespace and name.
};

}  // namespace stowage::controllers
