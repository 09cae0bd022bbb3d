#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "controllers/apply/apply_plan.h"
#include "controllers/apply/existing.h"

namespace stowage::controllers {

inline constexpr const char* kRevisionAnnotation = "deployment.kubernetes.io/revision";

// Nothing if the object lacks the annotation, or that is no number.
std::optional<std::int64_t> annotated_number(const model::Object& object, const model::Symbol& key);

// A Deployment's ReplicaSets, oldest first. One that the state lacks is worked out from its pods.
struct ReplicaSetHistory {
  struct Entry {
    WorkloadRef object;
    std::vector<const engine::PodRecord*> pods = {};
    bool is_worked_out = false;
  };

  ReplicaSetHistory(const ApplyPlan::Turn& turn, std::span<const model::ObjectRef> children,
                    std::span<const engine::PodRecord* const> pods);

  std::vector<Entry> entries;
  std::optional<std::size_t> newest;  // The one that has the applied template.
};

}  // namespace stowage::controllers
