#include "plugins/inter_pod_affinity/conflicts.h"

#include <algorithm>
#include <map>

#include "plugins/inter_pod_affinity/incoming_selector.h"

namespace stowage::plugins {
namespace {

// It finds the conflicting pods at once, since that takes the labels of their namespaces.
class AntiAffinityExplainer final : public engine::MissExplainer {
 public:
  AntiAffinityExplainer(const engine::PodRecord& incoming, const engine::Cluster& cluster,
                        const engine::NodeSet& occupied) {
    const model::Pod& pod = *incoming.pod;
    std::vector<std::pair<model::Symbol, engine::PodSelector>> own_terms;
    for (const model::PodAffinityTerm& term : required_terms(pod))
      own_terms.emplace_back(term.topology_key, incoming_selector(term, pod, cluster.kubernetes()));
    const auto try_pod = [&](const engine::PodRecord& other, const engine::NodeRecord& node) {
      for (const auto& [key, selector] : own_terms) {
        if (selector.matches(other, cluster.objects())) add(key, other, node);
      }
      for (const model::PodAffinityTerm& term : required_terms(*other.pod)) {
        if (model::matches(term.label_selector, pod.labels) &&
            engine::PodSelector::of(term, other.pod->ns).covers(pod.ns, cluster.objects())) {
          add(term.topology_key, other, node);
        }
      }
    };
    cluster.live().for_each([&](engine::NodeIndex index) {
      const engine::NodeRecord& node = cluster.node(index);
      if (occupied.contains(index)) {
        for (const engine::PodRecord* other : node.pods) try_pod(*other, node);
      }
      for (const engine::PodRecord* other : node.nominees) try_pod(*other, node);
    });
  }

  std::vector<engine::Lack> lacks(const engine::Explanation::NodeState& node,
                                  std::uint64_t /*reasons*/) const override {
    std::vector<engine::Lack> lacks;
    for (const auto& [key, conflicts] : by_topology_key_) {
      const model::Symbol* domain = model::find(node.node->labels, key);
      std::map<std::string, bool> holders;  // Whether each is nominated.
      for (const Conflict& conflict : conflicts) {
        if (domain != nullptr && conflict.domain == *domain && counts_on(node, conflict))
          holders[conflict.pod->full_name()] = conflict.nominated;
      }
      if (holders.empty()) continue;
      lacks.push_back({"anti-affinity on " + key.str()});
      for (const auto& [pod, nominated] : holders)
        lacks.back().holders.push_back({.pod = pod, .nominated = nominated});
    }
    return lacks;
  }

 private:
  struct Conflict {
    model::PodRef pod;
    model::Symbol domain;
    bool nominated;
  };

  static std::span<const model::PodAffinityTerm> required_terms(const model::Pod& pod) {
    if (!pod.spec->affinity) return {};
    return pod.spec->affinity->pod_anti.required;
  }

  // A nominated pod counts only on its own node, and only if the incoming pod must yield to it.
  static bool counts_on(const engine::Explanation::NodeState& node, const Conflict& conflict) {
    return !conflict.nominated ||
           std::ranges::count(node.residents, conflict.pod, &engine::Explanation::Resident::pod) > 0;
  }

  void add(const model::Symbol& key, const engine::PodRecord& pod, const engine::NodeRecord& node) {
    if (const model::Symbol* domain = model::find(node.node->labels, key)) {
      by_topology_key_[key].push_back({pod.pod, *domain, pod.node == nullptr});
    }
  }

  std::map<model::Symbol, std::vector<Conflict>> by_topology_key_;
};

}  // namespace

std::shared_ptr<const engine::MissExplainer> explain_anti_affinity(const engine::PodRecord& pod,
                                                                   const engine::Cluster& cluster,
                                                                   const engine::NodeSet& occupied) {
  return std::make_shared<AntiAffinityExplainer>(pod, cluster, occupied);
}

}  // namespace stowage::plugins
