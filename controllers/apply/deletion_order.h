#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <compare>
#include <cstdint>
#include <map>
#include <vector>

#include "controllers/apply/workload_controller.h"

namespace stowage::controllers {

// The order in which ReplicaSets give up their pods. A change costs as much as its node has such pods.
class DeletionOrder {
 public:
  // Only the ReplicaSets of a Deployment look at how many of its pods share a node.
  explicit DeletionOrder(bool ranks_by_node) : ranks_by_node_(ranks_by_node) {}

  // For a pod that is new, or has just got its node.
  void put(ControlledPod& pod);
  void remove(ControlledPod& pod);

  // The first pods to go among those of one slot.
  std::vector<ControlledPod*> first(std::int64_t slot, std::int64_t count);

 private:
  // The smallest goes first.
  struct Key {
    std::int64_t slot = 0;
    bool has_node = false;
    bool is_running = false;
    bool is_ready = false;
    std::int64_t deletion_cost = INT64_MIN;
    std::int64_t minus_neighbours = 0;
    model::Time minus_start_time = 0;
    model::Time minus_creation_time = 0;
    std::int64_t minus_arrival = 0;
    auto operator<=>(const Key&) const = default;
  };
  using Order = std::map<Key, ControlledPod*>;

  Key key_of(const ControlledPod& pod) const;
  void unlist(ControlledPod& pod);
  void catch_up();

  bool ranks_by_node_;
  Order order_;
  absl::flat_hash_map<ControlledPod*, Order::iterator> listed_;
  absl::flat_hash_map<model::Symbol, std::vector<ControlledPod*>, model::SymbolHash> by_node_;
  std::vector<ControlledPod*> stale_pods_;
  absl::flat_hash_set<model::Symbol, model::SymbolHash> stale_nodes_;
};

}  // namespace stowage::controllers
