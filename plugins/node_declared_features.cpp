#include "plugins/plugins.h"

namespace stowage::plugins {
namespace {

class DeclaredFeaturesRule final : public engine::RuleWith<engine::Filter> {
 public:
  explicit DeclaredFeaturesRule(model::DeclaredFeatures needed) : needed_(needed) {}

  engine::Verdict check(const engine::NodeView& node) const override {
    return (node.node().declared_features & needed_) == needed_ ? engine::Verdict::pass()
                                                                : engine::Verdict::never();
  }
  std::vector<std::string> describe(engine::Verdict /*verdict*/, const model::Node& /*node*/) const override {
    return {"node(s) didn't match Pod's required features"};
  }

 private:
  model::DeclaredFeatures needed_;
};

class NodeDeclaredFeatures final : public engine::Plugin {
 public:
  void key(const engine::PodRecord& pod, const engine::Cluster& /*cluster*/,
           model::KeyWriter& key) const override {
    if (const model::DeclaredFeatures needed = pod.pod->spec->needed_features) key.write(needed);
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& pod, engine::Cluster& /*cluster*/) override {
    return std::make_unique<DeclaredFeaturesRule>(pod.pod->spec->needed_features);
  }
};

}  // namespace

engine::PluginInfo node_declared_features() {
  return {.name = "NodeDeclaredFeatures",
          .points = engine::kPreFilter | engine::kFilter,
          .reads = engine::Reads::node_spec,
          .only_for_pods_with = engine::kNeededNodeFeatures,
          .error_without_pre_filter =
              R"(error reading "PreFilterNodeDeclaredFeatures" from cycle-state: not found)",
          .make = construct<NodeDeclaredFeatures>};
}

}  // namespace stowage::plugins
