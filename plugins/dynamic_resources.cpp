#include "plugins/plugins.h"

namespace stowage::plugins {
namespace {

// Device allocation is not modelled. The plugin still has its words in every failure message.
class DynamicResources final : public engine::Plugin {
 public:
  void key(const engine::PodRecord& pod, const engine::Cluster& /*cluster*/,
           model::KeyWriter& key) const override {
    if (!pod.pod->spec->resource_claims.empty()) key.write(pod.pod->spec->resource_claims[0].name);
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& pod, engine::Cluster& /*cluster*/) override {
    const std::vector<model::PodResourceClaim>& claims = pod.pod->spec->resource_claims;
    if (claims.empty()) return nullptr;
    return engine::Rule::refusing(engine::Refusal::Kind::unknown,
                                  "the pod has the resource claim \"" + claims[0].name.str() +
                                      "\", and stowage does not model dynamic resource allocation");
  }

  engine::PostFilterResult post_filter(engine::FailedAttempt& attempt) override {
    if (!attempt.pre_filter_ran()) return {"not found", true};
    return {"no new claims to deallocate"};
  }
};

}  // namespace

engine::PluginInfo dynamic_resources() {
  return {.name = "DynamicResources",
          .points = engine::kPreEnqueue | engine::kPreFilter | engine::kFilter | engine::kPostFilter |
                    engine::kReserve | engine::kPreBind,
          .only_for_pods_with = engine::kResourceClaims,
          .error_without_pre_filter = "not found",
          .make = construct<DynamicResources>};
}

}  // namespace stowage::plugins
