#include <algorithm>

#include "tests/plain/plugin.h"

namespace stowage::plain {
namespace {

// A number for each topology key and value. Zeros are left out.
struct Tally {
  void add(const NodeInfo& info, const Symbol& key, std::int64_t amount) {
    const Symbol* value = info.label(key);
    if (value == nullptr) return;
    sums[{key, *value}] += amount;
    if (sums[{key, *value}] == 0) sums.erase({key, *value});
  }
  std::int64_t at(const NodeInfo& info, const Symbol& key) const {
    const Symbol* value = info.label(key);
    return value != nullptr && sums.contains({key, *value}) ? sums.at({key, *value}) : 0;
  }
  std::int64_t over_all_keys(const NodeInfo& info) const {
    std::int64_t sum = 0;
    if (sums.empty()) return sum;
    for (const model::Label& label : info.node->labels) sum += at(info, label.key);
    return sum;
  }

  std::map<std::pair<Symbol, Symbol>, std::int64_t> sums;
};

struct InterPodAffinity : Plugin {
  using Plugin::Plugin;
  using Term = model::PodAffinityTerm;
  struct Counts {
    Tally attracting;  // Pods that match all the incoming pod's affinity terms.
    Tally repelling;   // Pods that match one of its anti-affinity terms.
    Tally objecting;   // Anti-affinity terms of other pods that match it.
  };

  static const model::Affinity& affinity_of(const Pod& owner) {
    static const model::Affinity none;
    return owner.spec->affinity ? *owner.spec->affinity : none;
  }

  bool selects(const Pod& owner, const Term& term, const Pod& target) const {
    if (!model::matches(term.label_selector, target.labels)) return false;
    if (std::ranges::count(term.namespaces, target.ns) > 0) return true;
    if (!term.namespace_selector) return term.namespaces.empty() && owner.ns == target.ns;
    if (release.negative_namespace_selector_selects_all && &owner == &pod &&
        term.namespace_selector->matches({}))
      return true;
    return term.namespace_selector->matches(objects.namespace_labels(target.ns));
  }

  bool is_attracted_by(const Pod& other) const {
    return std::ranges::all_of(own.pod.required, [&](const Term& term) { return selects(pod, term, other); });
  }

  void count(Counts& counts, const NodeInfo& info, const Pod& other, int delta) const {
    for (const Term& term : own.pod.required) {
      if (is_attracted_by(other)) counts.attracting.add(info, term.topology_key, delta);
    }
    for (const Term& term : own.pod_anti.required) {
      if (selects(pod, term, other)) counts.repelling.add(info, term.topology_key, delta);
    }
    for (const Term& term : affinity_of(other).pod_anti.required) {
      if (selects(other, term, pod)) counts.objecting.add(info, term.topology_key, delta);
    }
  }

  PreFilter pre_filter() override {
    for (const NodeInfo& info : nodes) {
      for (const PodState* other : info.pods) count(in_cluster, info, info.stored(*other), 1);
    }
    return {.skip = own.pod.required.empty() && own.pod_anti.required.empty() &&
                    in_cluster.objecting.sums.empty()};
  }

  Verdict check(const NodeInfo& info, const Counts& counts) const {
    const bool is_first = counts.attracting.sums.empty() && is_attracted_by(pod);
    for (const Term& term : own.pod.required) {
      if (!info.label(term.topology_key) ||
          (counts.attracting.at(info, term.topology_key) <= 0 && !is_first)) {
        return Verdict::never("node(s) didn't match pod affinity rules");
      }
    }
    if (counts.repelling.over_all_keys(info) > 0) {
      return Verdict::unschedulable("node(s) didn't match pod anti-affinity rules");
    }
    if (counts.objecting.over_all_keys(info) > 0) {
      return Verdict::unschedulable("node(s) didn't satisfy existing pods anti-affinity rules");
    }
    return {};
  }

  Verdict filter(const NodeInfo& info) const override {
    if (info.edits.empty()) return check(info, in_cluster);
    Counts counts = in_cluster;
    for (const auto& [other, delta] : info.edits) count(counts, info, *other, delta);
    return check(info, counts);
  }

  void credit_preferences(Tally& credits, const NodeInfo& info, const Pod& owner, const Pod& target) const {
    for (const Term& term : affinity_of(owner).pod.preferred) {
      if (selects(owner, term, target)) credits.add(info, term.topology_key, term.weight);
    }
    for (const Term& term : affinity_of(owner).pod_anti.preferred) {
      if (selects(owner, term, target)) credits.add(info, term.topology_key, -term.weight);
    }
  }

  Scores score(const NodeList& scored) const override {
    const bool has_preferences = !own.pod.preferred.empty() || !own.pod_anti.preferred.empty();
    if (args.pod_affinity.ignore_preferred_terms_of_existing_pods && !has_preferences) return {};
    Tally credits;
    for (const NodeInfo& info : nodes) {
      for (const PodState* other : info.pods) {
        credit_preferences(credits, info, pod, info.stored(*other));
        credit_preferences(credits, info, *other->pod, pod);
        for (const Term& term : affinity_of(*other->pod).pod.required) {
          if (!selects(*other->pod, term, pod)) continue;
          credits.add(info, term.topology_key, args.pod_affinity.hard_pod_affinity_weight);
        }
      }
    }
    Scores scores;
    for (const NodeInfo* info : scored) scores.push_back(credits.over_all_keys(*info));
    const auto [least, most] = std::ranges::minmax(scores);
    if (least == most) return {};
    for (std::int64_t& score : scores) {
      const double share = static_cast<double>(score - least) / static_cast<double>(most - least);
      score = static_cast<std::int64_t>(100.0 * share);
    }
    return scores;
  }

  const model::Affinity& own = affinity_of(pod);
  Counts in_cluster;
};

}  // namespace

void add_pod_affinity(Plugins& plugins, const PluginContext& context) {
  plugins["InterPodAffinity"] = std::make_unique<InterPodAffinity>(context);
}

}  // namespace stowage::plain
