#include "plugins/plugins.h"

namespace stowage::plugins {
namespace {

class SchedulingGates final : public engine::Plugin {
 public:
  void key(const engine::PodRecord& pod, const engine::Cluster& /*cluster*/,
           model::KeyWriter& key) const override {
    if (!pod.pod->spec->scheduling_gates.empty()) key.write(pod.pod->spec->scheduling_gates);
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& pod, engine::Cluster& /*cluster*/) override {
    std::string names;
    for (const model::Symbol& gate : pod.pod->spec->scheduling_gates)
      names += (names.empty() ? "" : " ") + gate.str();
    return engine::Rule::refusing(engine::Refusal::Kind::gated,
                                  "waiting for scheduling gates: [" + names + "]");
  }
};

}  // namespace

engine::PluginInfo scheduling_gates() {
  return {.name = "SchedulingGates",
          .points = engine::kPreEnqueue,
          .reads = engine::Reads::node_spec,
          .only_for_pods_with = engine::kSchedulingGates,
          .make = construct<SchedulingGates>};
}

}  // namespace stowage::plugins
