#pragma once

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/cluster/cluster.h"
#include "engine/cluster/key_map.h"
#include "parallel/workers.h"

namespace stowage::plugins {

// One resource on every node, in floats for vector kernels, which must allow for the rounding.
struct ResourceFloats {
  // A percentage is stored with 128 added, since a float from 128 to 256 is a fixed-point number: its third
  // byte is the whole part less 128, and the two below it are the fraction. It also has kMargin steps of the
  // last place added, which is more than a kernel's roundings come to. So a result whose fraction is at
  // least twice kMargin has the same whole part as the exact value.
  static constexpr std::uint32_t kMargin = 4;
  static constexpr float kBias = 128 + kMargin * 0x1p-16F;
  // The percentage where a node offers none. It has no fraction, so a kernel leaves the node to exact code.
  static constexpr float kUnmeasured = -0x1p60F;

  // True only if no node offers as much, or has it free.
  bool lacks_everywhere(std::int64_t amount) const { return most_anywhere < static_cast<float>(amount); }

  std::vector<float> free;
  std::vector<float> allocatable;
  std::vector<float> percent_per_unit;
  std::vector<float> percent_requested;
  std::vector<float> percent_non_zero;  // From NonZeroRequested, for cpu and memory.
  std::vector<float> least_free;        // For each block of 64 nodes, the least that one has had.
  float least_anywhere = std::numeric_limits<float>::max();
  float most_anywhere = 0;                 // That a node has offered or had free.
  std::optional<engine::Version> version;  // Of the pods journal.
};

// Makes a resource's floats on first use, and keeps them until the nodes are renumbered.
class ResourceFloatsIndex {
 public:
  // What these return is current until the cluster next changes.
  const ResourceFloats& read(const engine::Cluster& cluster, const model::Symbol& resource,
                             const parallel::Workers& workers);
  // Without percentages.
  const ResourceFloats& pod_slots(const engine::Cluster& cluster, const parallel::Workers& workers);
  // In index order, all the nodes that offer a scalar resource, and perhaps some that used to.
  std::span<const engine::NodeIndex> offering(const engine::Cluster& cluster, const model::Symbol& scalar);

 private:
  void follow_epoch(const engine::Cluster& cluster) {
    if (epoch_ == cluster.epoch()) return;
    *this = {};
    epoch_ = cluster.epoch();
  }

  std::uint64_t epoch_ = 0;
  std::unique_ptr<ResourceFloats> cpu_;
  std::unique_ptr<ResourceFloats> memory_;
  std::unique_ptr<ResourceFloats> pod_slots_;
  engine::SymbolMap<std::unique_ptr<ResourceFloats>> others_;
  engine::SymbolMap<std::vector<engine::NodeIndex>> offering_;
  std::optional<engine::Version> offering_version_;
};

}  // namespace stowage::plugins
