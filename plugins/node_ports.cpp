#include <algorithm>
#include <array>
#include "engine/framework/miss_explainer.h"
#include "model/requests.h"
#include "plugins/plugins.h"

namespace stowage::plugins {
namespace {

// Names the pods that hold the wanted ports.
class PortExplainer final : public engine::MissExplainer {
 public:
  PortExplainer(std::vector<model::ContainerPort> wanted, bool with_sidecars)
      : wanted_(std::move(wanted)), with_sidecars_(with_sidecars) {}

  std::vector<engine::Lack> lacks(const engine::Explanation::NodeState& node,
                                  std::uint64_t /*reasons*/) const override {
    constexpr std::array<const char*, 3> kProtocols = {"TCP", "UDP", "SCTP"};
    std::vector<engine::Lack> lacks;
    for (const model::ContainerPort& wanted : wanted_) {
      engine::Lack lack = {"host port " + std::to_string(wanted.host_port) + '/' +
                           kProtocols[static_cast<std::size_t>(wanted.protocol)]};
      const auto clashes = [&](const model::ContainerPort& held) {
        return model::host_ports_clash(held, wanted);
      };
      for (const engine::Explanation::Resident& resident : node.residents) {
        if (std::ranges::any_of(model::host_ports(*resident.pod->spec, with_sidecars_), clashes)) {
          lack.holders.push_back({.pod = resident.pod->full_name(), .nominated = resident.nominated});
        }
      }
      if (!lack.holders.empty()) lacks.push_back(std::move(lack));
    }
    return lacks;
  }

 private:
  std::vector<model::ContainerPort> wanted_;
  bool with_sidecars_;
};

class NodePortsRule final : public engine::RuleWith<engine::Filter> {
 public:
  explicit NodePortsRule(std::vector<model::ContainerPort> wanted) : wanted_(std::move(wanted)) {}

  engine::Verdict check(const engine::NodeView& node) const override {
    for (const model::ContainerPort& taken : node.usage.host_ports) {
      for (const model::ContainerPort& wanted : wanted_) {
        if (model::host_ports_clash(taken, wanted)) return engine::Verdict::unschedulable();
      }
    }
    return engine::Verdict::pass();
  }
  std::vector<std::string> describe(engine::Verdict /*verdict*/, const model::Node& /*node*/) const override {
    return {"node(s) didn't have free ports for the requested pod ports"};
  }
  engine::EvictionEffect effect_of_evicting_below(std::int32_t /*priority*/) const override {
    return engine::EvictionEffect::only_helps;
  }
  std::shared_ptr<const engine::MissExplainer> explainer(const engine::PodRecord& pod,
                                                         const engine::Cluster& /*cluster*/) const override {
    return std::make_shared<PortExplainer>(wanted_, pod.sidecars_hold_ports);
  }

 private:
  std::vector<model::ContainerPort> wanted_;
};

class NodePorts final : public engine::Plugin {
 public:
  void key(const engine::PodRecord& pod, const engine::Cluster& /*cluster*/,
           model::KeyWriter& key) const override {
    if (pod.has_host_ports()) key.write(pod.host_ports());
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& pod, engine::Cluster& /*cluster*/) override {
    return std::make_unique<NodePortsRule>(pod.host_ports());
  }
};

}  // namespace

engine::PluginInfo node_ports() {
  return {.name = "NodePorts",
          .points = engine::kPreFilter | engine::kFilter,
          .reads = engine::Reads::node_pods,
          .only_for_pods_with = engine::kHostPorts,
          .error_without_pre_filter = R"(reading "PreFilterNodePorts" from cycleState: not found)",
          .make = construct<NodePorts>};
}

}  // namespace stowage::plugins
