#include <algorithm>

#include "engine/cluster/cohorts.h"
#include "engine/cluster/counters.h"
#include "engine/cluster/prefetch_list.h"
#include "plugins/inter_pod_affinity/conflicts.h"
#include "plugins/inter_pod_affinity/incoming_selector.h"
#include "plugins/inter_pod_affinity/occupants.h"
#include "plugins/plugins.h"

namespace stowage::plugins {
namespace {

using TermRole = engine::OwnedTerm::Role;

bool matches_own_affinity(const model::Pod& pod, const engine::Cluster& cluster) {
  const std::vector<model::PodAffinityTerm>& terms = pod.spec->affinity->pod.required;
  return std::all_of(terms.begin(), terms.end(), [&](const model::PodAffinityTerm& term) {
    return incoming_selector(term, pod, cluster.kubernetes()).matches(pod, cluster.objects());
  });
}

class InterPodAffinityRule final : public engine::RuleWith<engine::Filter, engine::Scorer> {
 public:
  InterPodAffinityRule(const model::Pod& pod, const model::InterPodAffinityArgs& args,
                       engine::Cluster& cluster) {
    if (pod.spec->affinity) add_own_terms(pod, cluster);
    const bool weighs_existing = !args.ignore_preferred_terms_of_existing_pods || !credits_.empty();
    cluster.pod_index().for_each_term_selecting(pod, cluster.objects(), [&](const engine::OwnedTerm& term) {
      const std::int64_t weight =
          term.role == TermRole::preferred ? term.weight : args.hard_pod_affinity_weight;
      if (term.role == TermRole::required_anti_affinity) {
        const engine::OwnedTerm* exception = term.exception_for(pod);
        repelled_by_.push_back(
            {&cluster.counters().counter_of_owners(term),
             exception != nullptr ? &cluster.counters().counter_of_owners(*exception) : nullptr});
      } else if (weighs_existing && weight != 0) {
        credits_.push_back({&cluster.counters().counter_of_owners(term), weight});
      }
    });
    if (needs_.empty() && avoids_.empty() && repelled_by_.empty()) skip_filter();
    if (credits_.empty()) skip_score();
  }

  engine::Verdict check(const engine::NodeView& node) const override {
    if (node.is_private() && is_skipped()) return engine::Verdict::pass();
    const auto is_occupied = [&](const engine::Counter* counter) {
      return counter->sums().at(node.index()) + counter->shift_in(node) > 0;
    };
    const auto has_key = [&](const engine::Counter* counter) {
      return counter->sums().topology().labelled().contains(node.index());
    };
    const auto is_nowhere = [&](const engine::Counter* counter) {
      return counter->sums().total() + counter->shift_in(node) == 0;
    };
    if (!all(needs_, has_key) || !(all(needs_, is_occupied) || (may_be_first_ && all(needs_, is_nowhere)))) {
      return engine::Verdict::never(kAffinity);
    }
    const auto are_here = [&](const Occupants& pods) { return pods.are_at(node); };
    if (std::ranges::any_of(avoids_, are_here)) return engine::Verdict::unschedulable(kAntiAffinity);
    return std::ranges::any_of(repelled_by_, are_here) ? engine::Verdict::unschedulable(kExisting)
                                                       : engine::Verdict::pass();
  }
  std::vector<std::string> describe(engine::Verdict verdict, const model::Node& /*node*/) const override {
    if (verdict.reasons == kAffinity) return {"node(s) didn't match pod affinity rules"};
    if (verdict.reasons == kAntiAffinity) return {"node(s) didn't match pod anti-affinity rules"};
    return {"node(s) didn't satisfy existing pods anti-affinity rules"};
  }
  std::shared_ptr<const engine::MissExplainer> explainer(const engine::PodRecord& pod,
                                                         const engine::Cluster& cluster) const override {
    if (avoids_.empty() && repelled_by_.empty()) return nullptr;
    engine::NodeSet vacant = cluster.live();
    keep_vacant(vacant);
    engine::NodeSet occupied = cluster.live();
    occupied.subtract(vacant);
    return explain_anti_affinity(pod, cluster, occupied);
  }
  void narrow(const engine::Cluster& /*cluster*/, engine::NodeSet& nodes) const override {
    keep_near_needed(nodes);
    keep_vacant(nodes);
  }
  void split_rejected(engine::Cluster& /*cluster*/, const parallel::Workers& /*workers*/,
                      engine::Cohorts& rejected) const override {
    engine::NodeSet& near_needed = rejected.scratch() = rejected.nodes();
    keep_near_needed(near_needed);
    rejected.split(near_needed);
    engine::NodeSet& far_from_avoided = rejected.scratch() = near_needed;
    for (const Occupants& pods : avoids_) pods.keep_vacant(far_from_avoided);
    rejected.split(far_from_avoided);
  }
  engine::EvictionEffect effect_of_evicting_below(std::int32_t priority) const override {
    const auto is_moved = [&](const engine::Counter* counter) {
      return counter->may_select_pod_below(priority);
    };
    if (std::ranges::any_of(needs_, is_moved)) return engine::EvictionEffect::any;
    const bool helps = std::ranges::any_of(avoids_, is_moved, &Occupants::all) ||
                       std::ranges::any_of(repelled_by_, is_moved, &Occupants::all);
    return helps ? engine::EvictionEffect::only_helps : engine::EvictionEffect::none;
  }
  engine::Version remote_version(const engine::Cluster& /*cluster*/) const override {
    engine::Version version = 0;
    for (const engine::Counter* counter : needs_) version += counter->version();
    for (const Occupants& pods : avoids_) version += pods.remote_version();
    for (const Occupants& pods : repelled_by_) version += pods.remote_version();
    return version;
  }

  void score(const engine::Scored& scored, std::span<const engine::NodeIndex> nodes,
             std::int64_t* raw) const override {
    std::fill_n(raw, nodes.size(), 0);
    // Where many nodes meet many terms, going by the terms' few entries saves a search for each pair.
    const std::size_t all_nodes = scored.cluster.nodes().size();
    std::vector<std::int64_t> by_node(nodes.size() * credits_.size() * 4 > all_nodes ? all_nodes : 0);
    for (const auto& [counter, weight] : credits_) {
      if (!by_node.empty() && counter->sums().is_listed()) {
        counter->sums().add_listed_to(by_node, weight);
        continue;
      }
      for (std::size_t i = 0; i < nodes.size(); ++i) raw[i] += weight * counter->sums().at(nodes[i]);
    }
    for (std::size_t i = 0; i < nodes.size() && !by_node.empty(); ++i)
      raw[i] += by_node[engine::raw(nodes[i])];
  }
  void normalise(std::span<std::int64_t> values) const override {
    const auto [lowest, highest] = std::minmax_element(values.begin(), values.end());
    const std::int64_t least = *lowest;
    const auto range = static_cast<double>(*highest - least);
    for (std::int64_t& value : values) {
      value =
          range > 0
              ? static_cast<std::int64_t>(engine::kMaxScore * (static_cast<double>(value - least) / range))
              : 0;
    }
  }
  void split(engine::Cohorts& cohorts) const override {
    for (const Credit& credit : credits_) credit.counter->sums().split(cohorts);
  }
  void list_memory(engine::PrefetchList& prefetch_list) const override {
    prefetch_list.add(*this);
    prefetch_list.add_items(needs_);
    for (const engine::Counter* counter : needs_) counter->list_memory(prefetch_list);
    for (const std::vector<Occupants>* list : {&avoids_, &repelled_by_}) {
      prefetch_list.add_items(*list);
      for (const Occupants& pods : *list) pods.all->list_memory(prefetch_list);
    }
    prefetch_list.add_items(credits_);
    for (const Credit& credit : credits_) credit.counter->list_memory(prefetch_list);
  }

 private:
  using Counters = std::vector<const engine::Counter*>;
  struct Credit {
    const engine::Counter* counter;
    std::int64_t weight;
  };

  static constexpr std::uint64_t kAffinity = 1;
  static constexpr std::uint64_t kAntiAffinity = 2;
  static constexpr std::uint64_t kExisting = 3;

  template <class Test>
  static bool all(const Counters& counters, Test test) {
    return std::all_of(counters.begin(), counters.end(), test);
  }
  static bool is_empty(const engine::Counter* counter) { return counter->sums().total() == 0; }

  // Keeps the nodes that affinity allows.
  void keep_near_needed(engine::NodeSet& nodes) const {
    const bool is_first = may_be_first_ && all(needs_, is_empty);
    for (const engine::Counter* counter : needs_) {
      if (is_first) {
        nodes.intersect(counter->sums().topology().labelled());
      } else {
        counter->sums().keep_occupied(nodes);
      }
    }
  }
  // Keeps the nodes that anti-affinity leaves.
  void keep_vacant(engine::NodeSet& nodes) const {
    for (const Occupants& pods : avoids_) pods.keep_vacant(nodes);
    for (const Occupants& pods : repelled_by_) pods.keep_vacant(nodes);
  }

  // Upstream decides this before nominees are added, so their anti-affinity alone goes unseen.
  bool is_skipped() const {
    return needs_.empty() && avoids_.empty() && std::ranges::all_of(repelled_by_, &Occupants::are_nowhere);
  }

  void add_own_terms(const model::Pod& pod, engine::Cluster& cluster) {
    engine::Counters& counters = cluster.counters();
    const auto count = [&](const model::PodAffinityTerm& term, std::vector<engine::PodSelector> selectors) {
      return &counters.counter(counters.scope(counters.topology(term.topology_key)), {std::move(selectors)});
    };
    const auto count_own = [&](const model::PodAffinityTerm& term) {
      return count(term, {incoming_selector(term, pod, cluster.kubernetes())});
    };
    const model::Affinity& affinity = *pod.spec->affinity;
    // Only a pod that matches every required term counts for any of them.
    std::vector<engine::PodSelector> every_term;
    every_term.reserve(affinity.pod.required.size());
    for (const auto& term : affinity.pod.required)
      every_term.push_back(incoming_selector(term, pod, cluster.kubernetes()));
    for (const auto& term : affinity.pod.required) needs_.push_back(count(term, every_term));
    may_be_first_ = matches_own_affinity(pod, cluster);
    for (const auto& term : affinity.pod_anti.required) {
      const model::Requirement* exception =
          term.label_selector ? engine::sole_exception(*term.label_selector) : nullptr;
      if (exception == nullptr) {
        avoids_.push_back({count_own(term)});
        continue;
      }
      model::PodAffinityTerm changed = term;
      std::erase(changed.label_selector->requirements, *exception);
      const engine::Counter* with_excepted = count_own(changed);
      changed.label_selector->requirements.push_back(
          {exception->key, model::Operator::In, exception->values});
      avoids_.push_back({with_excepted, count_own(changed)});
    }
    for (const auto& term : affinity.pod.preferred) credits_.push_back({count_own(term), term.weight});
    for (const auto& term : affinity.pod_anti.preferred) credits_.push_back({count_own(term), -term.weight});
  }

  Counters needs_;                      // The pods that its required affinity asks for.
  std::vector<Occupants> avoids_;       // Those that its required anti-affinity excludes.
  std::vector<Occupants> repelled_by_;  // Those whose required anti-affinity excludes it.
  std::vector<Credit> credits_;
  bool may_be_first_ = false;  // It satisfies its own affinity, so it may start a group.
};

class InterPodAffinity final : public engine::Plugin {
 public:
  explicit InterPodAffinity(const model::PluginArgs& args) : args_(args.pod_affinity) {}

  void key(const engine::PodRecord& record, const engine::Cluster& cluster,
           model::KeyWriter& key) const override {
    const model::Pod& pod = *record.pod;
    cluster.pod_index().for_each_term_selecting(pod, cluster.objects(), [&](const engine::OwnedTerm& term) {
      const engine::OwnedTerm* exception = term.exception_for(pod);
      key.write(exception != nullptr ? exception->id : term.id);
    });
    const model::Affinity* affinity = pod.spec->affinity.get();
    if (affinity == nullptr ||
        (affinity->pod == model::PodAffinity{} && affinity->pod_anti == model::PodAffinity{}))
      return;
    // No term has the id 0.
    key.write(std::uint64_t{0}, pod.ns, affinity->pod.required, affinity->pod.preferred,
              affinity->pod_anti.required, affinity->pod_anti.preferred, matches_own_affinity(pod, cluster));
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& pod, engine::Cluster& cluster) override {
    return std::make_unique<InterPodAffinityRule>(*pod.pod, args_, cluster);
  }

 private:
  model::InterPodAffinityArgs args_;
};

}  // namespace

engine::PluginInfo inter_pod_affinity() {
  return {
      .name = "InterPodAffinity",
      .points = kFiltersAndScores,
      .reads = engine::Reads::counts,
      .default_weight = 2,
      .error_without_pre_filter = R"(error reading "PreFilterInterPodAffinity" from cycleState: not found)",
      .error_without_pre_score = R"(failed to read "PreScoreInterPodAffinity" from cycleState: not found)",
      .make = construct<InterPodAffinity>};
}

}  // namespace stowage::plugins
