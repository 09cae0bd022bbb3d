#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/cache/scheduler_state.h"

namespace stowage::engine {

// How many copies of one kind of pod each node can take, worked out on private views and kept while the
// node stays as it is. Use it within one batch.
class CopiesPerNode {
 public:
  // Where counting stops, since a profile need not limit a node at all.
  static constexpr std::int32_t kMostPerNode = 1024;

  // Whether what one node can take is independent of the others, and only filters decide it.
  static bool applies_to(const SchedulerState& state, const Plan& plan, const PodRecord& pod);
  static bool reads_one_node(const PreparedRule* prepared);

  // The sum over these nodes. It may stop early once that is above `enough`.
  std::int64_t count(const SchedulerState& state, const Plan& plan, const PodRecord& pod,
                     std::span<const NodeIndex> nodes, std::int64_t enough);

 private:
  void catch_up(const Cluster& cluster, const Plan& plan, const PodRecord& pod);

  static constexpr std::int32_t kUnknown = -1;
  const Plan* plan_ = nullptr;
  PodRef pod_;
  Version version_ = 0;
  std::vector<std::int32_t> copies_;
};

}  // namespace stowage::engine
