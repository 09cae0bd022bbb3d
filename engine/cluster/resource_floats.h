#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/cluster/journal.h"
#include "engine/cluster/key_map.h"
#include "parallel/workers.h"

namespace stowage::engine {

class Cluster;

// One resource on every node, in floats for vector kernels, which must allow for the rounding.
struct Gauge {
  // Floats from 128 to 256 are fixed-point numbers: the third byte has the whole part less 128, and the two
  // below it the fraction. A percentage is stored with 128 added, and with kMargin steps of the last place,
  // which is more than a kernel's roundings come to. A result is then sure if its fraction is at least twice
  // that.
  static constexpr std::uint32_t kMargin = 4;
  static constexpr float kBias = 128 + kMargin * 0x1p-16F;
  // The percentage where a node offers none. It has no fraction, so a kernel leaves the node to exact code.
  static constexpr float kUnmeasured = -0x1p60F;

  std::vector<float> free;
  std::vector<float> percent_per_unit;
  std::vector<float> percent_requested;
  std::vector<float> percent_non_zero;  // From NonZeroRequested, for cpu and memory.
  std::vector<float> least_free;        // For each block of 64 nodes, the least that one has had.
  float least_anywhere = std::numeric_limits<float>::max();
  std::optional<Version> version;
};

// Makes gauges on first use and keeps them for the epoch.
class Gauges {
 public:
  explicit Gauges(const Cluster& cluster) : cluster_(cluster) {}

  // These two are current until the cluster next changes.
  const Gauge& read(const Symbol& resource, const parallel::Workers& workers);
  const Gauge& pod_slots(const parallel::Workers& workers);  // Without percentages.
  // In index order, all the nodes that offer a scalar resource, and perhaps some that used to.
  std::span<const NodeIndex> offering(const Symbol& scalar);
  void clear();

 private:
  const Cluster& cluster_;
  std::unique_ptr<Gauge> cpu_;
  std::unique_ptr<Gauge> memory_;
  std::unique_ptr<Gauge> pod_slots_;
  SymbolMap<std::unique_ptr<Gauge>> others_;
  SymbolMap<std::vector<NodeIndex>> offering_;
  std::optional<Version> offering_version_;
};

}  // namespace stowage::engine
