#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "engine/cluster/cohorts.h"
#include "engine/cluster/counters.h"
#include "engine/cluster/prefetch_list.h"
#include "plugins/plugins.h"
#include "plugins/pod_topology_spread/constraints.h"
#include "plugins/pod_topology_spread/go_log.h"

namespace stowage::plugins {
namespace {

class SpreadRule final : public engine::RuleWith<engine::Filter, engine::Scorer> {
 public:
  using Constraint = model::TopologySpreadConstraint;

  SpreadRule(const model::Pod& pod, std::vector<Constraint> constraints, bool strict,
             engine::Cluster& cluster)
      : cluster_(cluster), strict_(strict) {
    const auto first_soft = std::stable_partition(constraints.begin(), constraints.end(),
                                                  [](const Constraint& one) { return one.do_not_schedule; });
    const std::span<const Constraint> hard(constraints.begin(), first_soft);
    for (const Constraint& one : hard) {
      hard_.push_back(
          {&counter_of(one, pod.ns, scope_of(*pod.spec, one, hard, cluster.counters()), cluster.counters()),
           one.max_skew,
           one.min_domains,
           model::matches(one.label_selector, pod.labels) ? 1 : 0,
           {one.label_selector, {pod.ns}, {}}});
    }
    constraints.erase(constraints.begin(), first_soft);
    if (hard_.empty()) skip_filter();
    if (constraints.empty()) {
      skip_score();
    } else {
      deferred_ = std::make_unique<Deferred>(Deferred{pod.spec, pod.ns, std::move(constraints)});
    }
  }

  // A DaemonSet's pods are never scored, and each would need counters of its own.
  void prepare_scores(engine::Cluster& cluster) override {
    engine::Counters& counters = cluster.counters();
    const auto& [spec, ns, constraints] = *deferred_;
    for (const Constraint& one : constraints) {
      const bool by_host = one.topology_key == host_key();
      const engine::Scope& scope =
          by_host ? host_scope(counters) : scope_of(*spec, one, constraints, counters);
      soft_.push_back({&counter_of(one, ns, scope, counters), one.max_skew, by_host});
      may_ignore_ |= strict_ && !scope.topology().is_complete();
    }
    deferred_.reset();
  }

  engine::Verdict check(const engine::NodeView& node) const override {
    for (const Hard& hard : hard_) {
      const engine::Domain domain = hard.topology().domain_of(node.index());
      if (domain == engine::kNoDomain) return engine::Verdict::never(kMissingLabel);
      const std::int64_t real = hard.counter->sums().of(domain);
      const int shift = shift_in(hard, node);
      std::int64_t least = hard.minimum();
      if (shift != 0 && hard.has_enough_domains()) {
        if (shift > 0 && real == least) least = hard.counter->minimum(domain);
        least = std::min(least, real + shift);
      }
      if (real + shift + hard.self - least > hard.max_skew) return engine::Verdict::unschedulable(kSkew);
    }
    return engine::Verdict::pass();
  }
  std::vector<std::string> describe(engine::Verdict verdict, const model::Node& /*node*/) const override {
    const std::string reason = "node(s) didn't match pod topology spread constraints";
    return {verdict.reasons == kMissingLabel ? reason + " (missing required label)" : reason};
  }
  void narrow(const engine::Cluster& /*cluster*/, engine::NodeSet& nodes) const override {
    for (const Hard& hard : hard_) {
      if (!hard.topology().is_complete()) nodes.intersect(hard.topology().labelled());
      hard.counter->sums().keep_at_most(hard.minimum() + hard.max_skew - hard.self, nodes);
    }
  }
  engine::EvictionEffect effect_of_evicting_below(std::int32_t priority) const override {
    const auto is_moved = [&](const Hard& hard) {
      const bool selects_all = hard.selector.labels && hard.selector.labels->requirements.empty();
      return selects_all || hard.counter->may_select_pod_below(priority);
    };
    return std::ranges::any_of(hard_, is_moved) ? engine::EvictionEffect::any : engine::EvictionEffect::none;
  }
  void split_rejected(engine::Cluster& /*cluster*/, const parallel::Workers& /*workers*/,
                      engine::Cohorts& rejected) const override {
    if (!std::ranges::all_of(hard_, [](const Hard& hard) { return hard.topology().is_complete(); }))
      rejected.isolate_all();
  }
  // The minimum ties every domain to all the others, and to which nodes exist.
  engine::Version remote_version(const engine::Cluster& cluster) const override {
    engine::Version version = cluster.spec_journal().version();
    for (const Hard& hard : hard_) version += hard.counter->version();
    return version;
  }

  void score(const engine::Scored& scored, std::span<const engine::NodeIndex> nodes,
             std::int64_t* raw) const override {
    const Weights weights =
        may_ignore_ ? weights_without_ignored(scored) : weights_among(scored.nodes, scored.count);
    for (const engine::NodeIndex node : nodes) {
      double sum = 0;
      bool ignored = false;
      for (std::size_t i = 0; i < soft_.size(); ++i) {
        const Soft& soft = soft_[i];
        if (!soft.topology().labelled().contains(node)) {
          ignored = strict_;
          continue;
        }
        const double count = soft.by_host && scored.from_extender ? 0 : soft.counter->sums().at(node);
        sum += count * weights[i] + (soft.max_skew - 1);
      }
      *raw++ = ignored ? kIgnored : round_half_up(sum);
    }
  }
  void normalise(std::span<std::int64_t> values) const override {
    std::int64_t least = std::numeric_limits<std::int64_t>::max();
    std::int64_t most = 0;
    for (const std::int64_t value : values) {
      if (value != kIgnored) least = std::min(least, value);
      most = std::max(most, value);
    }
    for (std::int64_t& value : values) {
      if (value == kIgnored) {
        value = 0;
      } else {
        value = most == 0 ? engine::kMaxScore : engine::kMaxScore * (most + least - value) / most;
      }
    }
  }
  void split(engine::Cohorts& cohorts) const override {
    for (const Soft& soft : soft_) {
      if (!soft.topology().is_complete()) cohorts.split(soft.topology().labelled());
      soft.counter->sums().split(cohorts);
    }
  }
  void list_memory(engine::PrefetchList& prefetch_list) const override {
    prefetch_list.add(*this);
    for (const Hard& hard : hard_) {
      prefetch_list.add_up_to(hard, hard.selector);
      hard.counter->list_memory(prefetch_list);
    }
    for (const Soft& soft : soft_) soft.counter->list_memory(prefetch_list);
  }

 private:
  struct Hard {
    const engine::Topology& topology() const { return counter->sums().topology(); }
    bool has_enough_domains() const {
      return counter->scope().present_domains() >= static_cast<std::size_t>(std::max(min_domains, 1));
    }
    std::int64_t minimum() const { return has_enough_domains() ? counter->minimum() : 0; }

    const engine::Counter* counter;
    std::int32_t max_skew;
    std::int32_t min_domains;
    int self;
    engine::PodSelector selector;
  };
  struct Soft {
    const engine::Topology& topology() const { return counter->sums().topology(); }

    const engine::Counter* counter;
    std::int32_t max_skew;
    bool by_host;
  };
  struct Deferred {
    model::Shared<model::PodSpec> spec;
    model::Symbol ns;
    std::vector<Constraint> constraints;
  };
  using Weights = absl::InlinedVector<double, 4>;

  static constexpr std::uint64_t kMissingLabel = 1;
  static constexpr std::uint64_t kSkew = 2;
  static constexpr std::int64_t kIgnored = -1;

  static std::string_view host_key() { return "kubernetes.io/hostname"; }

  // std::round for a value that is not negative, without the call.
  static std::int64_t round_half_up(double value) {
    const auto whole = static_cast<std::int64_t>(value);
    return whole + (value - static_cast<double>(whole) >= 0.5 ? 1 : 0);
  }

  // By host name, a score counts each node's own pods, with no test of inclusion.
  static const engine::Scope& host_scope(engine::Counters& counters) {
    return counters.scope(counters.topology(model::Symbol(host_key()), engine::Topology::Form::each_node));
  }

  const engine::Scope& scope_of(const model::PodSpec& spec, const Constraint& constraint,
                                std::span<const Constraint> of_its_kind, engine::Counters& counters) const {
    const bool needs_all_keys = constraint.do_not_schedule || strict_;
    engine::Inclusion inclusion;
    if (constraint.honor_node_affinity && restricts_nodes(spec)) inclusion.affinity_of = &spec;
    if (constraint.honor_node_taints) inclusion.tolerations_of = &spec;
    for (const Constraint& other : of_its_kind) {
      if (needs_all_keys && other.topology_key != constraint.topology_key) {
        inclusion.keys.push_back(other.topology_key);
      }
    }
    using Form = engine::Topology::Form;
    return counters.scope(
        counters.topology(constraint.topology_key, needs_all_keys ? Form::plain : Form::missing_as_empty),
        inclusion);
  }

  // An empty selector counts no pod, although it matches all.
  static const engine::Counter& counter_of(const Constraint& constraint, const model::Symbol& ns,
                                           const engine::Scope& scope, engine::Counters& counters) {
    const bool is_empty = constraint.label_selector && constraint.label_selector->requirements.empty();
    engine::Counted counted{.terminating = false};
    counted.selectors.push_back({is_empty ? std::nullopt : constraint.label_selector, {ns}, {}});
    return counters.counter(scope, std::move(counted));
  }

  // Unlike the counter, this makes no exception for terminating pods and empty selectors.
  int shift_in(const Hard& hard, const engine::NodeView& node) const {
    if (!node.is_private() || !hard.counter->scope().includes(node.index())) return 0;
    const auto matching = [&](engine::NodeView::Pods pods) {
      return std::count_if(pods.begin(), pods.end(), [&](const engine::PodRecord* pod) {
        return hard.selector.matches(*pod, cluster_.objects());
      });
    };
    return static_cast<int>(matching(node.added) - matching(node.removed));
  }

  Weights weights_among(const engine::NodeSet& nodes, std::size_t count) const {
    Weights weights;
    for (const Soft& soft : soft_) {
      const std::size_t size = soft.topology().is_unique() ? count : soft.topology().domains_among(nodes);
      weights.push_back(go_log(static_cast<double>(size + 2)));
    }
    return weights;
  }
  Weights weights_without_ignored(const engine::Scored& scored) const {
    engine::NodeSet nodes = scored.nodes;
    for (const Soft& soft : soft_) nodes.intersect(soft.topology().labelled());
    return weights_among(nodes, nodes.count());
  }

  const engine::Cluster& cluster_;
  bool strict_;
  bool may_ignore_ = false;  // Some node lacks a key that it needs to be scored.
  std::vector<Hard> hard_;
  absl::InlinedVector<Soft, 2> soft_;
  std::unique_ptr<Deferred> deferred_;
};

class PodTopologySpread final : public engine::Plugin {
 public:
  explicit PodTopologySpread(const model::PluginArgs& args) : constraints_(args.spread) {}

  void before_batch(engine::Cluster& cluster) override { constraints_.catch_up(cluster); }

  void key(const engine::PodRecord& pod, const engine::Cluster& cluster,
           model::KeyWriter& key) const override {
    constraints_.write(*pod.pod, cluster, key);
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& pod, engine::Cluster& cluster) override {
    return std::make_unique<SpreadRule>(*pod.pod, constraints_.of(*pod.pod, cluster),
                                        constraints_.is_strict(*pod.pod), cluster);
  }

 private:
  SpreadConstraints constraints_;
};

}  // namespace

engine::PluginInfo pod_topology_spread() {
  return {
      .name = "PodTopologySpread",
      .points = kFiltersAndScores,
      .reads = engine::Reads::counts,
      .default_weight = 2,
      .error_without_pre_filter = R"(reading "PreFilterPodTopologySpread" from cycleState: not found)",
      .error_without_pre_score = R"(error reading "PreScorePodTopologySpread" from cycleState: not found)",
      .make = construct<PodTopologySpread>};
}

}  // namespace stowage::plugins
