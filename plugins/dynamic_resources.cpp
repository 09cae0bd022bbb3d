#include "plugins/plugins.h"

namespace stowage::plugins {
namespace {

// Device allocation is not modelled. The plugin still has its words in every failure message.
class DynamicResources final : public engine::Plugin {
 public:
  void key(const engine::PodRecord& pod, const engine::Cluster& /*cluster*/,
           model::KeyWriter& key) const override {
    if (!pod.pod->spec->resource_claims.empty()) key.write(pod.pod->spec->resource_claims[0]);
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& pod,
                                        engine::Cluster& /*cluster*/) const override {
    const std::vector<model::Symbol>& claims = pod.pod->spec->resource_claims;
    if (claims.empty()) return nullptr;
    auto rule = std::make_unique<engine::Rule>();
    rule->refusal = {engine::Rule::Refusal::Kind::unknown,
                     "the pod has the resource claim \"" + claims[0].str() +
                         "\", and stowage does not model dynamic resource allocation"};
    return rule;
  }

  Remark post_filter(bool pre_filter_ran) const override {
    return pre_filter_ran ? Remark{"no new claims to deallocate"} : Remark{"not found", true};
  }
};

}  // namespace

engine::PluginInfo dynamic_resources() {
  return {.name = "DynamicResources",
          .points = engine::kPreEnqueue | engine::kPreFilter | engine::kFilter | engine::kPostFilter |
                    engine::kReserve | engine::kPreBind,
          .skips_plain_pods = true,
          .error_without_pre_filter = "not found",
          .make = construct<DynamicResources>};
}

}  // namespace stowage::plugins
