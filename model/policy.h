#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/int_or_percent.h"
#include "model/node.h"
#include "model/object.h"
#include "model/pod.h"

namespace stowage::model {

struct Namespace : ObjectOf<Kind::Namespace> {};

struct PodDisruptionBudget : ObjectOf<Kind::PodDisruptionBudget> {
  // What the disruption controller last counted.
  struct Counts {
    std::int32_t current_healthy = 0;
    std::int32_t desired_healthy = 0;
    std::optional<std::int32_t> expected_pods;
  };

  std::optional<LabelSelector> selector;
  std::optional<IntOrPercent> min_available;
  std::optional<IntOrPercent> max_unavailable;
  bool always_evicts_unhealthy = false;  // `unhealthyPodEvictionPolicy` is AlwaysAllow.

  std::optional<Counts> counts;  // Empty if the status has none, or they are for another spec.
  std::int32_t disruptions_allowed = 0;
  std::vector<Symbol> disrupted_pods;
};

struct PriorityClass : ObjectOf<Kind::PriorityClass> {
  std::int32_t value = 0;
  bool global_default = false;
  PreemptionPolicy preemption_policy = PreemptionPolicy::PreemptLowerPriority;
};

struct RuntimeClass : ObjectOf<Kind::RuntimeClass> {
  ResourceList overhead;
  Labels node_selector;
  std::vector<Toleration> tolerations;
};

struct LimitRange : ObjectOf<Kind::LimitRange> {
  struct Item {
    Symbol type;  // Container, Pod or PersistentVolumeClaim.
    ResourceList min;
    ResourceList max;
    ResourceList default_limit;
    ResourceList default_request;
    ResourceList max_limit_request_ratio;
  };
  std::vector<Item> limits;
};

struct ResourceQuota : ObjectOf<Kind::ResourceQuota> {
  ResourceList hard;
  ResourceList used;                // From its status.
  std::vector<Requirement> scopes;  // `scopeSelector`, and each of `scopes` as Exists.
  bool used_is_current = false;     // `used` covers the applied objects too.
};

}  // namespace stowage::model
