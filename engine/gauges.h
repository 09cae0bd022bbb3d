#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/journal.h"
#include "engine/key_map.h"

namespace stowage::engine {

class Cluster;

// One resource on every node, in floats for vector kernels, which must allow for the rounding.
struct Gauge {
  // The percentage where a node offers none. Every float of this size is a whole number, so a kernel finds
  // its result right on a boundary and leaves the node to exact code.
  static constexpr float kUnmeasured = -0x1p30F;

  Symbol resource;
  std::vector<float> free;
  std::vector<float> percent_per_unit;
  std::vector<float> percent_requested;
  std::vector<float> percent_non_zero;  // From NonZeroRequested, for cpu and memory.
  std::vector<float> least_free;        // For each block of 64 nodes, the least that one has had.
  std::optional<Version> version;
};

// Makes gauges on first use and keeps them for the epoch.
class Gauges {
 public:
  explicit Gauges(const Cluster& cluster) : cluster_(cluster) {}

  // Current until the cluster next changes. `resource` may be "pods".
  const Gauge& read(const Symbol& resource);
  // In index order, all the nodes that offer a scalar resource, and perhaps some that used to.
  std::span<const NodeIndex> offering(const Symbol& scalar);
  void clear();

 private:
  const Cluster& cluster_;
  SymbolMap<std::unique_ptr<Gauge>> gauges_;
  SymbolMap<std::vector<NodeIndex>> offering_;
  std::optional<Version> offering_version_;
};

}  // namespace stowage::engine
