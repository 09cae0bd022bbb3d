#include <algorithm>

#include "plugins/plugins.h"

namespace stowage::plugins {
namespace {

class TaintTolerationRule final : public engine::RuleWith<engine::Filter, engine::NodeScorer> {
 public:
  TaintTolerationRule(std::vector<model::Toleration> tolerations, bool names_taint)
      : tolerations_(std::move(tolerations)), names_taint_(names_taint) {}

  engine::Verdict check(const engine::NodeView& node) const override {
    const std::vector<model::Taint>& taints = node.node().taints;
    if (taints.empty() || model::tolerates_hard_taints(tolerations_, taints)) return engine::Verdict::pass();
    return {.reasons = 1, .unresolvable = true, .worded_by_node = names_taint_};
  }
  std::vector<std::string> describe(engine::Verdict /*verdict*/, const model::Node& node) const override {
    if (!names_taint_) return {"node(s) had untolerated taint(s)"};
    const model::Taint& first = *std::ranges::find_if(node.taints, [&](const model::Taint& taint) {
      return taint.effect != model::TaintEffect::PreferNoSchedule && !model::tolerates(tolerations_, taint);
    });
    return {"node(s) had untolerated taint {" + first.key.str() + ": " + first.value.str() + "}"};
  }

  std::int64_t score_node(const engine::NodeView& node) const override {
    const std::vector<model::Taint>& taints = node.node().taints;
    return std::count_if(taints.begin(), taints.end(), [&](const model::Taint& taint) {
      return taint.effect == model::TaintEffect::PreferNoSchedule && !model::tolerates(tolerations_, taint);
    });
  }
  void normalise(std::span<std::int64_t> values) const override {
    engine::normalise_to_largest(values, true);
  }

 private:
  std::vector<model::Toleration> tolerations_;
  bool names_taint_;
};

class TaintToleration final : public engine::Plugin {
 public:
  void key(const engine::PodRecord& pod, const engine::Cluster& /*cluster*/,
           model::KeyWriter& key) const override {
    key.write(pod.pod->spec->tolerations);
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& pod, engine::Cluster& cluster) override {
    return std::make_unique<TaintTolerationRule>(pod.pod->spec->tolerations,
                                                 cluster.kubernetes().names_untolerated_taint);
  }
};

}  // namespace

engine::PluginInfo taint_toleration() {
  return {.name = "TaintToleration",
          .points = engine::kFilter | engine::kPreScore | engine::kScore,
          .reads = engine::Reads::node_spec,
          .default_weight = 3,
          .error_without_pre_score = R"(failed to read "PreScoreTaintToleration" from cycleState: not found)",
          .make = construct<TaintToleration>};
}

}  // namespace stowage::plugins
