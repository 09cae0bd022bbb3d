#include "engine/gauges.h"

#include <algorithm>
#include <limits>

#include "engine/cluster.h"

namespace stowage::engine {
namespace {

void measure(Gauge& gauge, NodeIndex node, const NodeUsage& usage) {
  const NodeUsage::Amounts amounts = gauge.resource == "pods"     ? usage.pods
                                     : gauge.resource == "cpu"    ? usage.cpu_milli
                                     : gauge.resource == "memory" ? usage.memory_bytes
                                                                  : usage.of(gauge.resource);
  std::int64_t non_zero = amounts.requested;
  if (gauge.resource == "cpu") non_zero = usage.non_zero_cpu_milli;
  if (gauge.resource == "memory") non_zero = usage.non_zero_memory_bytes;
  // Totals that have wrapped, or would in a score, are left to exact code too.
  const bool measurable = amounts.allocatable > 0 && amounts.allocatable < std::int64_t{1} << 56 &&
                          amounts.requested >= 0 && non_zero >= 0;
  const double per_unit = measurable ? 100.0 / static_cast<double>(amounts.allocatable) : 0;
  const auto percent = [&](std::int64_t amount) {
    return measurable ? static_cast<float>(static_cast<double>(amount) * per_unit) : Gauge::kUnmeasured;
  };
  const std::size_t i = raw(node);
  gauge.free[i] = static_cast<float>(amounts.allocatable - amounts.requested);
  gauge.least_free[i / kWordBits] = std::min(gauge.least_free[i / kWordBits], gauge.free[i]);
  gauge.percent_per_unit[i] = static_cast<float>(per_unit);
  gauge.percent_requested[i] = percent(amounts.requested);
  gauge.percent_non_zero[i] = percent(non_zero);
}

// Visits the nodes that changed since `version`, or all of them, and moves `version` on.
template <class Visit>
void visit_changed(const Cluster& cluster, const Journal& journal, std::optional<Version>& version,
                   Visit visit) {
  const auto changed = version ? journal.since(*version) : std::nullopt;
  const bool all = !changed || changed->size() >= cluster.nodes().size();
  const std::size_t count = all ? cluster.nodes().size() : changed->size();
  const auto node_at = [&](std::size_t i) { return all ? static_cast<NodeIndex>(i) : (*changed)[i]; };
  for (std::size_t i = 0; i < count; ++i) {
    if (i + 16 < count) __builtin_prefetch(&cluster.node(node_at(i + 16)));
    visit(node_at(i), cluster.node(node_at(i)).usage);
  }
  version = journal.version();
}

}  // namespace

const Gauge& Gauges::read(const Symbol& resource) {
  std::unique_ptr<Gauge>& gauge = gauges_[resource];
  if (!gauge) {
    const std::vector<float> zeros(cluster_.live().words() * kWordBits);
    const std::vector<float> plenty(cluster_.live().words(), std::numeric_limits<float>::max());
    gauge = std::make_unique<Gauge>(Gauge{resource, zeros, zeros, zeros, zeros, plenty, {}});
  }
  visit_changed(cluster_, cluster_.pods_journal(), gauge->version,
                [&](NodeIndex node, const NodeUsage& usage) { measure(*gauge, node, usage); });
  return *gauge;
}

std::span<const NodeIndex> Gauges::offering(const Symbol& scalar) {
  visit_changed(cluster_, cluster_.spec_journal(), offering_version_,
                [&](NodeIndex node, const NodeUsage& usage) {
                  for (const NodeUsage::Scalar& offered : usage.scalars) {
                    std::vector<NodeIndex>& nodes = offering_[offered.name];
                    const auto at = std::lower_bound(nodes.begin(), nodes.end(), node);
                    if (at == nodes.end() || *at != node) nodes.insert(at, node);
                  }
                });
  const auto at = offering_.find(scalar);
  if (at == offering_.end()) return {};
  return at->second;
}

void Gauges::clear() {
  gauges_.clear();
  offering_.clear();
  offering_version_.reset();
}

}  // namespace stowage::engine
