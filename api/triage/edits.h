#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "engine/cluster/cluster.h"
#include "engine/framework/decision.h"
#include "model/workload.h"

// The changes to manifests that are worth trying as fixes.
namespace stowage::api {

// It can be made at a strength from 1 to `strongest`, which each function takes. Only one of the last three
// is set.
struct Edit {
  std::string_view kind;
  std::function<std::string(std::int64_t)> words;
  std::int64_t strongest = 1;
  std::function<void(model::PodSpec&, std::int64_t)> of_pod = {};
  std::function<void(model::Workload&, std::int64_t)> of_workload = {};
  std::function<void(engine::Cluster&, std::int64_t)> of_cluster = {};
};

// For pods that got no node.
std::vector<Edit> pod_edits(std::span<const engine::Decision* const> failures, engine::Cluster& cluster);
// For a rollout of this many pods.
Edit more_unavailable(std::int64_t pods, bool has_surging_daemons);
// For budgets, each as namespace/name, that never let a drain end.
Edit looser_budgets(const std::vector<std::string>& budgets);

}  // namespace stowage::api
