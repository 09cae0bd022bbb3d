#include "plugins/plugins.h"

namespace stowage::plugins {
namespace {

class NodeUnschedulableRule final : public engine::RuleWith<engine::Filter> {
 public:
  engine::Verdict check(const engine::NodeView& node) const override {
    return node.node().unschedulable ? engine::Verdict::never() : engine::Verdict::pass();
  }
  std::vector<std::string> describe(engine::Verdict /*verdict*/, const model::Node& /*node*/) const override {
    return {"node(s) were unschedulable"};
  }
};

class NodeUnschedulable final : public engine::Plugin {
 public:
  void key(const engine::PodRecord& pod, const engine::Cluster& /*cluster*/,
           model::KeyWriter& key) const override {
    if (!model::tolerates(pod.pod->spec->tolerations, cordon_)) key.write(true);
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& /*pod*/,
                                        engine::Cluster& /*cluster*/) override {
    return std::make_unique<NodeUnschedulableRule>();
  }

 private:
  model::Taint cordon_{"node.kubernetes.io/unschedulable", {}, model::TaintEffect::NoSchedule};
};

}  // namespace

engine::PluginInfo node_unschedulable() {
  return {.name = "NodeUnschedulable",
          .points = engine::kFilter,
          .reads = engine::Reads::node_spec,
          .make = construct<NodeUnschedulable>};
}

}  // namespace stowage::plugins
