#include "engine/gauges.h"

#include <algorithm>

#include "engine/cluster.h"

namespace stowage::engine {
namespace {

void measure_room(Gauge& gauge, NodeIndex node, NodeUsage::Amounts amounts) {
  const float free = gauge.free[raw(node)] = static_cast<float>(amounts.allocatable - amounts.requested);
  if (float& least = gauge.least_free[raw(node) / kWordBits]; free < least) {
    least = free;
    gauge.least_anywhere = std::min(gauge.least_anywhere, free);
  }
}

void measure(Gauge& gauge, NodeIndex node, NodeUsage::Amounts amounts, std::int64_t non_zero) {
  measure_room(gauge, node, amounts);
  // Totals that have wrapped, or would in a score, are left to exact code too.
  const bool measurable = amounts.allocatable > 0 && amounts.allocatable < std::int64_t{1} << 56 &&
                          amounts.requested >= 0 && non_zero >= 0;
  const double per_unit = measurable ? 100.0 / static_cast<double>(amounts.allocatable) : 0;
  const auto percent = [&](std::int64_t amount) {
    return measurable ? static_cast<float>(static_cast<double>(amount) * per_unit + Gauge::kBias)
                      : Gauge::kUnmeasured;
  };
  gauge.percent_per_unit[raw(node)] = static_cast<float>(per_unit);
  gauge.percent_requested[raw(node)] = percent(amounts.requested);
  gauge.percent_non_zero[raw(node)] = percent(non_zero);
}

std::unique_ptr<Gauge> make_gauge(std::size_t words, bool has_percentages) {
  auto gauge = std::make_unique<Gauge>();
  gauge->free.resize(words * kWordBits);
  gauge->least_free.assign(words, gauge->least_anywhere);
  if (has_percentages)
    gauge->percent_per_unit = gauge->percent_requested = gauge->percent_non_zero = gauge->free;
  return gauge;
}

// Visits the nodes that changed since `version`, or all of them, and moves `version` on.
template <class Visit>
void visit_changed(const Cluster& cluster, const Journal& journal, std::optional<Version>& version,
                   Visit visit) {
  if (version == journal.version()) return;
  const auto changed = version ? journal.since(*version) : std::nullopt;
  const bool all = !changed || changed->size() >= cluster.nodes().size();
  const std::size_t count = all ? cluster.nodes().size() : changed->size();
  const auto node_at = [&](std::size_t i) { return all ? static_cast<NodeIndex>(i) : (*changed)[i]; };
  parallel::pipeline(
      count, 32, [&](std::size_t i) { parallel::prefetch_line(&cluster.node(node_at(i)).usage.cpu_milli); },
      [&](std::size_t i) { visit(node_at(i), cluster.node(node_at(i)).usage); });
  version = journal.version();
}

}  // namespace

const Gauge& Gauges::read(const Symbol& resource) {
  const bool is_cpu = resource == "cpu";
  const bool is_memory = resource == "memory";
  std::unique_ptr<Gauge>& gauge = is_cpu ? cpu_ : is_memory ? memory_ : others_[resource];
  if (!gauge) gauge = make_gauge(cluster_.live().words(), true);
  visit_changed(cluster_, cluster_.pods_journal(), gauge->version,
                [&](NodeIndex node, const NodeUsage& usage) {
                  if (is_cpu) {
                    measure(*gauge, node, usage.cpu_milli, usage.non_zero_cpu_milli);
                  } else if (is_memory) {
                    measure(*gauge, node, usage.memory_bytes, usage.non_zero_memory_bytes);
                  } else {
                    const NodeUsage::Amounts amounts = usage.of(resource);
                    measure(*gauge, node, amounts, amounts.requested);
                  }
                });
  return *gauge;
}

const Gauge& Gauges::pod_slots() {
  if (!pod_slots_) pod_slots_ = make_gauge(cluster_.live().words(), false);
  visit_changed(cluster_, cluster_.pods_journal(), pod_slots_->version,
                [&](NodeIndex node, const NodeUsage& usage) { measure_room(*pod_slots_, node, usage.pods); });
  return *pod_slots_;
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
  for (std::unique_ptr<Gauge>* gauge : {&cpu_, &memory_, &pod_slots_}) gauge->reset();
  others_.clear();
  offering_.clear();
  offering_version_.reset();
}

}  // namespace stowage::engine
