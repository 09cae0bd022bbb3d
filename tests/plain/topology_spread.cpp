#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "model/workload.h"
#include "tests/plain/plugin.h"

namespace stowage::plain {
namespace {

// Go's math.Log, whose last bit sometimes differs from the C library's.
double go_log(double x) {
  const auto bits = [](std::uint64_t pattern) { return std::bit_cast<double>(pattern); };
  int k = 0;
  double mantissa = std::frexp(x, &k);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --k;
  }
  const double f = mantissa - 1, s = f / (2 + f), z = s * s, w = z * z, h = 0.5 * f * f;
  const double odd =
      bits(0x3FE5555555555593) +
      w * (bits(0x3FD2492494229359) + w * (bits(0x3FC7466496CB03DE) + w * bits(0x3FC2F112DF3E5244)));
  const double even =
      bits(0x3FD999999997FA04) + w * (bits(0x3FCC71C51D8E78AF) + w * bits(0x3FC39A09D078C69F));
  const double r = z * odd + w * even;
  return k * bits(0x3FE62E42FEE00000) - ((h - (s * (h + r) + k * bits(0x3DEA39EF35793C76))) - f);
}

struct PodTopologySpread : Plugin {
  using Plugin::Plugin;
  using Constraint = model::TopologySpreadConstraint;
  using Constraints = std::vector<Constraint>;
  using Sums = std::map<Symbol, std::int64_t>;

  LabelSelector default_selector() const {
    LabelSelector selector;
    const auto require = [&](const LabelSelector& more) {
      for (const model::Requirement& each : more.requirements) selector.requirements.push_back(each);
    };
    objects.for_each_in<model::Service>(pod.ns, [&](const model::Service& service) {
      if (model::contains_all(pod.labels, service.selector))
        require(LabelSelector::from_map(service.selector));
    });
    for (const Kind kind : {Kind::ReplicationController, Kind::ReplicaSet, Kind::StatefulSet}) {
      if (!pod.controller || pod.controller->kind != model::info(kind).name) continue;
      if (const model::Object* owner = objects.find(kind, pod.ns, pod.controller->name)) {
        require(*static_cast<const model::Workload*>(owner)->selector);
      }
    }
    return selector;
  }

  Constraints constraints(bool hard) const {
    Constraints all = pod.spec->topology_spread_constraints;
    for (Constraint& constraint : all) {
      for (const Symbol& key : constraint.match_label_keys) {
        const Symbol* value = model::find(pod.labels, key);
        if (value == nullptr || !constraint.label_selector) continue;
        constraint.label_selector->requirements.push_back({key, model::Operator::In, {*value}});
      }
    }
    if (const LabelSelector selector = default_selector(); all.empty() && !selector.requirements.empty()) {
      all = args.spread.default_constraints;
      if (args.spread.system_defaults) {
        all = {{.topology_key = kHostname, .max_skew = 3, .do_not_schedule = false},
               {.topology_key = kZone, .max_skew = 5, .do_not_schedule = false}};
      }
      for (Constraint& constraint : all) constraint.label_selector = selector;
    }
    std::erase_if(all, [&](const Constraint& constraint) { return constraint.do_not_schedule != hard; });
    return all;
  }

  static bool has_keys(const NodeInfo& info, const Constraints& all) {
    return std::ranges::all_of(all, [&](const Constraint& each) { return info.label(each.topology_key); });
  }

  static Symbol domain(const NodeInfo& info, const Constraint& constraint) {
    const Symbol* value = info.label(constraint.topology_key);
    return value != nullptr ? *value : Symbol();
  }

  bool is_included(const NodeInfo& info, const Constraint& constraint) const {
    if (constraint.honor_node_affinity && !matches_required_node_affinity(pod, *info.node)) return false;
    return !constraint.honor_node_taints ||
           model::tolerates_hard_taints(pod.spec->tolerations, info.node->taints);
  }

  bool selects(const Constraint& constraint, const Pod& other) const {
    return other.ns == pod.ns && model::matches(constraint.label_selector, other.labels);
  }

  std::int64_t count_on(const NodeInfo& info, const Constraint& constraint) const {
    if (constraint.label_selector && constraint.label_selector->requirements.empty()) return 0;
    return std::ranges::count_if(info.pods, [&](const PodState* other) {
      return !other->pod->terminating && selects(constraint, info.stored(*other));
    });
  }

  Sums sum_by_domain(const Constraint& constraint, const Constraints& needed_keys) const {
    Sums sums;
    for (const NodeInfo& info : nodes) {
      if (!has_keys(info, needed_keys) || !is_included(info, constraint)) continue;
      sums[domain(info, constraint)] += count_on(info, constraint);
    }
    return sums;
  }

  PreFilter pre_filter() override {
    hard = constraints(true);
    for (const Constraint& constraint : hard) hard_sums.push_back(sum_by_domain(constraint, hard));
    return {};
  }

  Verdict filter(const NodeInfo& info) const override {
    const std::string reason = "node(s) didn't match pod topology spread constraints";
    for (std::size_t i = 0; i < hard.size(); ++i) {
      const Constraint& constraint = hard[i];
      const Symbol* own_domain = info.label(constraint.topology_key);
      if (own_domain == nullptr) return Verdict::never(reason + " (missing required label)");
      std::int64_t edited = 0;
      if (has_keys(info, hard) && is_included(info, constraint)) {
        for (const auto& [other, delta] : info.edits) edited += selects(constraint, *other) ? delta : 0;
      }
      std::int64_t own = 0;
      std::int64_t least = std::numeric_limits<std::int64_t>::max();
      for (const auto& [value, sum] : hard_sums[i]) {
        if (value == *own_domain) own = sum + edited;
        least = std::min(least, value == *own_domain ? own : sum);
      }
      if (std::ssize(hard_sums[i]) < constraint.min_domains) least = 0;
      if (own + selects(constraint, pod) - least > constraint.max_skew) return Verdict::unschedulable(reason);
    }
    return {};
  }

  Scores score(const NodeList& scored) const override {
    const Constraints soft = constraints(false);
    if (soft.empty()) return {};
    const bool strict = !pod.spec->topology_spread_constraints.empty() || !args.spread.system_defaults;
    const Constraints needed_keys = strict ? soft : Constraints{};
    std::map<std::size_t, double> totals;  // By position in `scored`, without the ignored nodes.
    for (std::size_t i = 0; i < scored.size(); ++i) {
      if (has_keys(*scored[i], needed_keys)) totals[i] = 0;
    }
    for (const Constraint& constraint : soft) {
      const bool by_host = constraint.topology_key == kHostname;
      std::set<Symbol> domains;
      for (const auto& [i, total] : totals) domains.insert(domain(*scored[i], constraint));
      const double weight = go_log(static_cast<double>((by_host ? totals.size() : domains.size()) + 2));
      Sums sums = sum_by_domain(constraint, needed_keys);
      for (auto& [i, total] : totals) {
        const NodeInfo& info = *scored[i];
        if (info.label(constraint.topology_key) == nullptr) continue;
        const std::int64_t count = by_host ? count_on(info, constraint) : sums[domain(info, constraint)];
        total += static_cast<double>(count) * weight + (constraint.max_skew - 1);
      }
    }
    std::set<std::int64_t> raw;
    for (const auto& [i, total] : totals) raw.insert(std::llround(total));
    Scores scores(scored.size());
    for (const auto& [i, total] : totals) {
      const std::int64_t most = *raw.rbegin();
      scores[i] = most == 0 ? 100 : 100 * (most + *raw.begin() - std::llround(total)) / most;
    }
    return scores;
  }

  Constraints hard;
  std::vector<Sums> hard_sums;
};

}  // namespace

void add_topology_spread(Plugins& plugins, const PluginContext& context) {
  plugins["PodTopologySpread"] = std::make_unique<PodTopologySpread>(context);
}

}  // namespace stowage::plain
