#include "model/requests.h"
#include "plugins/plugins.h"

namespace stowage::plugins {
namespace {

bool ports_clash(const model::ContainerPort& a, const model::ContainerPort& b) {
  return a.host_port == b.host_port && a.protocol == b.protocol &&
         (a.host_ip == b.host_ip || a.host_ip == "0.0.0.0" || b.host_ip == "0.0.0.0");
}

class NodePortsRule final : public engine::NodeRule<NodePortsRule> {
 public:
  explicit NodePortsRule(std::vector<model::ContainerPort> wanted) : wanted_(std::move(wanted)) {
    filters = true;
  }

  engine::Verdict check(const engine::NodeView& node) const override {
    for (const model::ContainerPort& taken : node.usage.host_ports) {
      for (const model::ContainerPort& wanted : wanted_) {
        if (ports_clash(taken, wanted)) return engine::Verdict::unschedulable();
      }
    }
    return engine::Verdict::pass();
  }
  std::vector<std::string> describe(engine::Verdict /*verdict*/) const override {
    return {"node(s) didn't have free ports for the requested pod ports"};
  }

 private:
  std::vector<model::ContainerPort> wanted_;
};

class NodePorts final : public engine::Plugin {
 public:
  void key(const engine::PodRecord& pod, const engine::Cluster& /*cluster*/,
           model::KeyWriter& key) const override {
    if (pod.has_host_ports) key.write(model::host_ports(*pod.pod->spec));
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& pod,
                                        engine::Cluster& /*cluster*/) const override {
    return std::make_unique<NodePortsRule>(model::host_ports(*pod.pod->spec));
  }
};

}  // namespace

engine::PluginInfo node_ports() {
  return {.name = "NodePorts",
          .points = engine::kPreFilter | engine::kFilter,
          .reads = engine::Reads::node_pods,
          .skips_plain_pods = true,
          .error_without_pre_filter = R"(reading "PreFilterNodePorts" from cycleState: not found)",
          .make = construct<NodePorts>};
}

}  // namespace stowage::plugins
