#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/node.h"
#include "model/object.h"
#include "model/pod.h"

namespace stowage::model {

struct Namespace : ObjectOf<Kind::Namespace> {};

struct PodDisruptionBudget : ObjectOf<Kind::PodDisruptionBudget> {
  std::optional<LabelSelector> selector;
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
};

}  // namespace stowage::model
