#include <algorithm>

#include "tests/plain/plugin.h"

namespace stowage::plain {
namespace {

const model::NodeAffinity& node_affinity_of(const Pod& pod) {
  static const model::NodeAffinity none;
  return pod.spec->affinity ? pod.spec->affinity->node : none;
}

bool matches_a_term(const std::optional<model::NodeSelector>& required, const Node& node) {
  if (!required) return true;
  for (const model::NodeSelectorTerm& term : required->terms) {
    if (term.is_well_formed() && term.matches(node)) return true;
  }
  return false;
}

Scores share_of_largest(Scores scores) {
  const std::int64_t largest = *std::max_element(scores.begin(), scores.end());
  for (std::int64_t& score : scores) score = largest == 0 ? 0 : 100 * score / largest;
  return scores;
}

struct NodeUnschedulable : Plugin {
  using Plugin::Plugin;

  Verdict filter(const NodeInfo& info) const override {
    if (!info.node->unschedulable) return {};
    if (model::tolerates(pod.spec->tolerations, {"node.kubernetes.io/unschedulable"})) return {};
    return Verdict::never("node(s) were unschedulable");
  }
};

struct TaintToleration : Plugin {
  using Plugin::Plugin;

  std::int64_t untolerated_preferences(const Node& node) const {
    return std::count_if(node.taints.begin(), node.taints.end(), [&](const model::Taint& taint) {
      return taint.effect == model::TaintEffect::PreferNoSchedule &&
             !model::tolerates(pod.spec->tolerations, taint);
    });
  }

  Verdict filter(const NodeInfo& info) const override {
    for (const model::Taint& taint : info.node->taints) {
      if (taint.effect == model::TaintEffect::PreferNoSchedule ||
          model::tolerates(pod.spec->tolerations, taint))
        continue;
      const std::string named = " {" + taint.key.str() + ": " + taint.value.str() + "}";
      return Verdict::never("node(s) had untolerated taint" +
                            (release.names_untolerated_taint ? named : "(s)"));
    }
    return {};
  }

  Scores score(const NodeList& scored) const override {
    Scores scores;
    for (const NodeInfo* info : scored) scores.push_back(untolerated_preferences(*info->node));
    scores = share_of_largest(scores);
    for (std::int64_t& score : scores) score = 100 - score;
    return scores;
  }
};

struct NodeAffinity : Plugin {
  using Plugin::Plugin;

  PreFilter pre_filter() override {
    const std::optional<model::NodeSelector>& required = node_affinity_of(pod).required;
    if (!required || required->terms.empty()) return {};
    std::set<Symbol> named;
    for (const model::NodeSelectorTerm& term : required->terms) {
      std::set<Symbol> names;
      for (const model::Requirement& field : term.match_fields) {
        if (field.op == model::Operator::In) names.insert(field.values[0]);
      }
      if (names.empty()) return {};
      if (names.size() == 1) named.insert(*names.begin());
    }
    if (named.empty()) return {.rejection = "pod affinity terms conflict"};
    return {.only_nodes = named};
  }

  Verdict filter(const NodeInfo& info) const override {
    if (!matches_a_term(args.added_affinity.required, *info.node)) {
      return Verdict::never("node(s) didn't match scheduler-enforced node affinity");
    }
    if (matches_required_node_affinity(pod, *info.node)) return {};
    return Verdict::never("node(s) didn't match Pod's node affinity/selector");
  }

  Scores score(const NodeList& scored) const override {
    Scores scores;
    for (const NodeInfo* info : scored) {
      std::int64_t& sum = scores.emplace_back();
      for (const model::NodeAffinity* affinity : {&node_affinity_of(pod), &args.added_affinity}) {
        for (const auto& [weight, term] : affinity->preferred) sum += term.matches(*info->node) ? weight : 0;
      }
    }
    return share_of_largest(scores);
  }
};

struct NodePorts : Plugin {
  using Plugin::Plugin;

  Verdict filter(const NodeInfo& info) const override {
    for (const auto& [used_ip, used_protocol, used_number] : info.ports) {
      for (const auto& [ip, protocol, number] : ports_of(pod, release)) {
        const bool same_ip = ip == used_ip || ip == "0.0.0.0" || used_ip == "0.0.0.0";
        if (same_ip && protocol == used_protocol && number == used_number) {
          return Verdict::unschedulable("node(s) didn't have free ports for the requested pod ports");
        }
      }
    }
    return {};
  }
};

struct ImageLocality : Plugin {
  using Plugin::Plugin;

  static const model::NodeImage* listed(const NodeInfo& info, const Symbol& name) {
    for (const model::NodeImage& image : info.node->images) {
      if (image.name == name) return &image;
    }
    return nullptr;
  }

  std::int64_t scaled_size(const Symbol& name) const {
    std::vector<std::int64_t> sizes;
    for (const NodeInfo& info : nodes) {
      if (const model::NodeImage* image = listed(info, name)) sizes.push_back(image->size_bytes);
    }
    if (sizes.empty()) return 0;
    const double share = static_cast<double>(sizes.size()) / static_cast<double>(nodes.size());
    return static_cast<std::int64_t>(static_cast<double>(sizes.front()) * share);
  }

  Scores score(const NodeList& scored) const override {
    Scores scores(scored.size());
    const std::int64_t low = std::int64_t{23} << 20;
    std::vector<Symbol> images;
    for (const auto* containers : {&pod.spec->init_containers, &pod.spec->containers}) {
      for (const model::Container& container : *containers) images.push_back(container.image);
    }
    const std::int64_t containers = std::ssize(images);
    if (release.image_volumes_are_scored)
      images.insert(images.end(), pod.spec->volume_images.begin(), pod.spec->volume_images.end());
    const std::int64_t high = (std::int64_t{1000} << 20) *
                              (release.image_volumes_raise_threshold ? std::ssize(images) : containers);
    for (const Symbol& reference : images) {
      const std::string image = reference.str();
      const bool tagged = image.find(':', image.rfind('/') + 1) != std::string::npos;
      const Symbol name(tagged ? image : image + ":latest");
      const std::int64_t size = scaled_size(name);
      for (std::size_t i = 0; i < scored.size(); ++i) scores[i] += listed(*scored[i], name) ? size : 0;
    }
    for (std::int64_t& score : scores) score = 100 * (std::clamp(score, low, high) - low) / (high - low);
    return scores;
  }
};

struct NodeDeclaredFeatures : Plugin {
  using Plugin::Plugin;

  Verdict filter(const NodeInfo& info) const override {
    if ((pod.spec->needed_features & ~info.node->declared_features) == 0) return {};
    return Verdict::never("node(s) didn't match Pod's required features");
  }
};

}  // namespace

bool matches_required_node_affinity(const Pod& pod, const Node& node) {
  return model::contains_all(node.labels, pod.spec->node_selector) &&
         matches_a_term(node_affinity_of(pod).required, node);
}

void add_node_plugins(Plugins& plugins, const PluginContext& context) {
  plugins["NodeUnschedulable"] = std::make_unique<NodeUnschedulable>(context);
  plugins["TaintToleration"] = std::make_unique<TaintToleration>(context);
  plugins["NodeAffinity"] = std::make_unique<NodeAffinity>(context);
  plugins["NodePorts"] = std::make_unique<NodePorts>(context);
  plugins["NodeDeclaredFeatures"] = std::make_unique<NodeDeclaredFeatures>(context);
  plugins["ImageLocality"] = std::make_unique<ImageLocality>(context);
}

}  // namespace stowage::plain
