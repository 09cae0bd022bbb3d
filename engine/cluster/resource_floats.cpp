#include "engine/cluster/resource_floats.h"

#include <algorithm>

#include "engine/cache/columns.h"
#include "engine/cluster/cluster.h"

namespace stowage::engine {
namespace {

void measure_room(Gauge& gauge, NodeIndex node, NodeUsage::Amounts amounts) {
  const float free = gauge.free[raw(node)] = static_cast<float>(amounts.allocatable - amounts.requested);
  float& least = gauge.least_free[raw(node) / kWordBits];
  least = std::min(least, free);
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

// The nodes that changed since `version`, unless it is quicker to visit them all.
std::optional<std::span<const NodeIndex>> few_changed(const Cluster& cluster, const Journal& journal,
                                                      std::optional<Version> version) {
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
void bring_up_to_date(Gauge& gauge, const Cluster& cluster, const parallel::Workers& workers,
                      Measure measure_node) {
  const Journal& journal = cluster.pods_journal();
  if (gauge.version == journal.version()) return;
  if (const auto changed = few_changed(cluster, journal, gauge.version)) {
    visit_usage(
        cluster, changed->size(), [&](std::size_t i) { return (*changed)[i]; },
        [&](NodeIndex node, const NodeUsage& usage) {
          measure_node(node, usage);
          gauge.least_anywhere = std::min(gauge.least_anywhere, gauge.free[raw(node)]);
        });
  } else {
    for_each_tile(workers, gauge.least_free.size(), false, [&](std::size_t begin, std::size_t end) {
      const std::size_t first = std::min(begin * kWordBits, cluster.nodes().size());
      visit_usage(
          cluster, std::min(end * kWordBits, cluster.nodes().size()) - first,
          [&](std::size_t i) { return static_cast<NodeIndex>(first + i); }, measure_node);
    });
    for (const float least : gauge.least_free) gauge.least_anywhere = std::min(gauge.least_anywhere, least);
  }
  gauge.version = journal.version();
}

}  // namespace

const Gauge& Gauges::read(const Symbol& resource, const parallel::Workers& workers) {
  const bool is_cpu = resource == "cpu";
  const bool is_memory = resource == "memory";
  std::unique_ptr<Gauge>& gauge = is_cpu ? cpu_ : is_memory ? memory_ : others_[resource];
  if (!gauge) gauge = make_gauge(cluster_.live().words(), true);
  bring_up_to_date(*gauge, cluster_, workers, [&](NodeIndex node, const NodeUsage& usage) {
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

const Gauge& Gauges::pod_slots(const parallel::Workers& workers) {
  if (!pod_slots_) pod_slots_ = make_gauge(cluster_.live().words(), false);
  bring_up_to_date(*pod_slots_, cluster_, workers, [&](NodeIndex node, const NodeUsage& usage) {
    measure_room(*pod_slots_, node, usage.pods);
  });
  return *pod_slots_;
}

std::span<const NodeIndex> Gauges::offering(const Symbol& scalar) {
  if (const Journal& journal = cluster_.spec_journal(); offering_version_ != journal.version()) {
    const auto changed = few_changed(cluster_, journal, offering_version_);
    const auto node_at = [&](std::size_t i) { return changed ? (*changed)[i] : static_cast<NodeIndex>(i); };
    visit_usage(cluster_, changed ? changed->size() : cluster_.nodes().size(), node_at,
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

void Gauges::clear() {
  for (std::unique_ptr<Gauge>* gauge : {&cpu_, &memory_, &pod_slots_}) gauge->reset();
  others_.clear();
  offering_.clear();
  offering_version_.reset();
}

}  // namespace stowage::engine
