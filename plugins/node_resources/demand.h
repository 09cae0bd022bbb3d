#pragma once

#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cstdint>

#include "engine/framework/rule.h"
#include "plugins/node_resources/kernels.h"
#include "plugins/node_resources/resource_floats.h"

namespace stowage::plugins {

// What a pod asks of one resource, ready to be held against many nodes.
struct Demand {
  enum class Slot : std::uint8_t { cpu, memory, ephemeral, scalar };

  Demand(const model::Symbol& resource, std::int64_t request, std::int64_t score_weight = 1);

  engine::NodeUsage::Amounts on(const engine::NodeUsage& usage) const {
    if (slot == Slot::cpu) return usage.cpu_milli;
    if (slot == Slot::memory) return usage.memory_bytes;
    return slot == Slot::ephemeral ? usage.ephemeral_bytes : usage.scalar(name);
  }
  // With NonZeroRequested for cpu and memory.
  engine::NodeUsage::Amounts non_zero_on(const engine::NodeUsage& usage) const {
    if (slot == Slot::cpu) return {usage.cpu_milli.allocatable, usage.non_zero_cpu_milli};
    if (slot == Slot::memory) return {usage.memory_bytes.allocatable, usage.non_zero_memory_bytes};
    return on(usage);
  }
  // For a kernel. `percent` is one of the arrays of `floats`.
  Utilisation utilisation(const std::vector<float>& percent, const engine::Tile& tile) const;

  std::int64_t amount;
  std::int64_t weight;
  Slot slot;
  bool is_device_class = false;  // A node without a device plugin for it is left to DynamicResources.
  model::Symbol name;
  mutable const ResourceFloats* floats = nullptr;  // Set by Ranker::before_fill().
};

using Demands = absl::InlinedVector<Demand, 2>;

inline bool is_cpu_and_memory(const Demands& demands) {
  return demands.size() == 2 && demands[0].slot == Demand::Slot::cpu &&
         demands[1].slot == Demand::Slot::memory;
}

// Adds a configured resource to those of a score, unless it is a scalar that the pod does not ask for.
void add_scored(Demands& demands, const model::Symbol& resource, std::int64_t weight,
                const engine::Requests& requests);

void write_requests(const engine::Requests& requests, model::KeyWriter& key);

// The nodes of a tile that a kernel was unsure of.
class UnsureNodes {
 public:
  explicit UnsureNodes(const engine::Tile& tile) : tile_(tile) { std::fill_n(unsure_, tile.words, 0); }
  NodeWords words() { return {tile_.nodes, unsure_, tile_.words}; }
  void add_all() { std::fill_n(unsure_, tile_.words, ~engine::Word{0}); }

  // Works out those that still matter exactly, and drops the ones that fail. `filter` is the ranker's own, or
  // null if it has none.
  void recheck(const engine::Cluster& cluster, const engine::Ranker& ranker,
               const engine::Filter* filter) const;

 private:
  const engine::Tile& tile_;
  engine::Word unsure_[engine::Tile::kMaxWords];
};

}  // namespace stowage::plugins
