#include "plugins/node_resources/resource_floats.h"

#include <algorithm>

#include "engine/framework/ranker.h"

namespace stowage::plugins {
namespace {

using engine::Cluster;
using engine::Journal;
using engine::NodeIndex;
using engine::NodeUsage;
using parallel::kWordBits;

void measure_room(ResourceFloats& floats, NodeIndex node, NodeUsage::Amounts amounts) {
  const float free = floats.free[raw(node)] = static_cast<float>(amounts.allocatable - amounts.requested);
  float& least = floats.least_free[raw(node) / kWordBits];
  least = std::min(least, free);
}

void measure(ResourceFloats& floats, NodeIndex node, NodeUsage::Amounts amounts, std::int64_t non_zero) {
  measure_room(floats, node, amounts);
  // Totals that have wrapped, or would in a score, are left to exact code too.
  const bool measurable = amounts.allocatable > 0 && amounts.allocatable < std::int64_t{1} << 56 &&
                          amounts.requested >= 0 && non_zero >= 0;
  const double per_unit = measurable ? 100.0 / static_cast<double>(amounts.allocatable) : 0;
  const auto percent = [&](std::int64_t amount) {
    return measurable ? static_cast<float>(static_cast<double>(amount) * per_unit + ResourceFloats::kBias)
                      : ResourceFloats::kUnmeasured;
  };
  floats.allocatable[raw(node)] = static_cast<float>(amounts.allocatable);
  floats.percent_per_unit[raw(node)] = static_cast<float>(per_unit);
  floats.percent_requested[raw(node)] = percent(amounts.requested);
  floats.percent_non_zero[raw(node)] = percent(non_zero);
}

std::unique_ptr<ResourceFloats> make_floats(std::size_t words, bool has_percentages) {
  auto floats = std::make_unique<ResourceFloats>();
  floats->free.resize(words * kWordBits);
  floats->least_free.assign(words, floats->least_anywhere);
  if (has_percentages)
    floats->allocatable = floats->percent_per_unit = floats->percent_requested = floats->percent_non_zero =
        floats->free;
  return floats;
}

// The nodes that changed since `version`, unless it is quicker to visit them all.
std::optional<std::span<const NodeIndex>> few_changed(const Cluster& cluster, const Journal& journal,
                                                      std::optional<engine::Version> version) {
  const auto changed = version ? journal.since(*version) : std::nullopt;
  return changed && changed->size() < cluster.nodes().size() ? changed : std::nullopt;
}

// Calls `visit(node, usage)` for `node_at(0)` up to `node_at(count - 1)`.
template <class NodeAt, class Visit>
void visit_usage(const Cluster& cluster, std::size_t count, NodeAt node_at, Visit visit) {
  parallel::pipeline(
      count, 32, [&](std::size_t i) { parallel::prefetch_line(&cluster.node(node_at(i)).usage.cpu_milli); },
      [&](std::size_t i) { visit(node_at(i), cluster.node(node_at(i)).usage); });
}

template <class Measure>
void bring_up_to_date(ResourceFloats& floats, const Cluster& cluster, const parallel::Workers& workers,
                      Measure measure_node) {
  const Journal& journal = cluster.pods_journal();
  if (floats.version == journal.version()) return;
  const auto note_most = [&](std::size_t node) {
    const float offered = floats.allocatable.empty() ? 0 : floats.allocatable[node];
    floats.most_anywhere = std::max({floats.most_anywhere, floats.free[node], offered});
  };
  if (const auto changed = few_changed(cluster, journal, floats.version)) {
    visit_usage(
        cluster, changed->size(), [&](std::size_t i) { return (*changed)[i]; },
        [&](NodeIndex node, const NodeUsage& usage) {
          measure_node(node, usage);
          floats.least_anywhere = std::min(floats.least_anywhere, floats.free[raw(node)]);
          note_most(raw(node));
        });
  } else {
    engine::for_each_tile(workers, floats.least_free.size(), false, [&](std::size_t begin, std::size_t end) {
      const std::size_t first = std::min(begin * kWordBits, cluster.nodes().size());
      visit_usage(
          cluster, std::min(end * kWordBits, cluster.nodes().size()) - first,
          [&](std::size_t i) { return static_cast<NodeIndex>(first + i); }, measure_node);
    });
    for (const float least : floats.least_free)
      floats.least_anywhere = std::min(floats.least_anywhere, least);
    for (std::size_t node = 0; node < cluster.nodes().size(); ++node) note_most(node);
  }
  floats.version = journal.version();
}

}  // namespace

const ResourceFloats& ResourceFloatsIndex::read(const Cluster& cluster, const model::Symbol& resource,
                                                const parallel::Workers& workers) {
  follow_epoch(cluster);
  const bool is_cpu = resource == "cpu";
  const bool is_memory = resource == "memory";
  std::unique_ptr<ResourceFloats>& floats = is_cpu ? cpu_ : is_memory ? memory_ : others_[resource];
  if (!floats) floats = make_floats(cluster.live().words(), true);
  bring_up_to_date(*floats, cluster, workers, [&](NodeIndex node, const NodeUsage& usage) {
    if (is_cpu) {
      measure(*floats, node, usage.cpu_milli, usage.non_zero_cpu_milli);
    } else if (is_memory) {
      measure(*floats, node, usage.memory_bytes, usage.non_zero_memory_bytes);
    } else {
      const NodeUsage::Amounts amounts = usage.of(resource);
      measure(*floats, node, amounts, amounts.requested);
    }
  });
  return *floats;
}

const ResourceFloats& ResourceFloatsIndex::pod_slots(const Cluster& cluster,
                                                     const parallel::Workers& workers) {
  follow_epoch(cluster);
  if (!pod_slots_) pod_slots_ = make_floats(cluster.live().words(), false);
  bring_up_to_date(*pod_slots_, cluster, workers, [&](NodeIndex node, const NodeUsage& usage) {
    measure_room(*pod_slots_, node, usage.pods);
  });
  return *pod_slots_;
}

std::span<const NodeIndex> ResourceFloatsIndex::offering(const Cluster& cluster,
                                                         const model::Symbol& scalar) {
  follow_epoch(cluster);
  if (const Journal& journal = cluster.spec_journal(); offering_version_ != journal.version()) {
    const auto changed = few_changed(cluster, journal, offering_version_);
    const auto node_at = [&](std::size_t i) { return changed ? (*changed)[i] : static_cast<NodeIndex>(i); };
    visit_usage(cluster, changed ? changed->size() : cluster.nodes().size(), node_at,
                [&](NodeIndex node, const NodeUsage& usage) {
                  for (const NodeUsage::Scalar& offered : usage.scalars) {
                    std::vector<NodeIndex>& nodes = offering_[offered.name];
                    const auto at = std::lower_bound(nodes.begin(), nodes.end(), node);
                    if (at == nodes.end() || *at != node) nodes.insert(at, node);
                  }
                });
    offering_version_ = journal.version();
  }
  const auto at = offering_.find(scalar);
  if (at == offering_.end()) return {};
  return at->second;
}

}  // namespace stowage::plugins
