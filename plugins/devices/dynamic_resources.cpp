#include <algorithm>

#include "engine/cluster/claim_controller.h"
#include "plugins/devices/claims_rule.h"
#include "plugins/devices/extended_resources.h"
#include "plugins/plugins.h"

namespace stowage::plugins {
namespace {

bool requests_a_device_class(const engine::PodRecord& pod, const engine::Cluster& cluster) {
  if (cluster.objects().all(model::Kind::DeviceClass).empty()) return false;
  return std::any_of(
      pod.requests.scalars.begin(), pod.requests.scalars.end(), [&](const engine::ScalarRequest& it) {
        return devices::class_for_resource(it.name, cluster.objects(), cluster.kubernetes()) != nullptr;
      });
}

// A claim that has no user, or only this pod, and that kept the pod off a node which it otherwise fitted.
const model::ResourceClaim* find_idle_claim(const devices::ClaimsRule& rule, engine::FailedAttempt& attempt) {
  for (const devices::PodClaim& claim : rule.claims().claims) {
    if (!claim.is_allocated()) continue;
    const std::vector<model::ClaimUser>& users = claim.stored->reserved_for;
    if (users.size() > 1 ||
        (users.size() == 1 && !engine::is_waiting_user(users[0], attempt.pod(), attempt.cluster())))
      continue;
    bool was_in_the_way = false;
    attempt.for_each_rejected_node([&](engine::NodeIndex node, engine::Verdict verdict) {
      was_in_the_way |= verdict.reasons == devices::ClaimsRule::kNotAvailable &&
                        claim.is_unavailable_on(*attempt.cluster().node(node).node);
    });
    if (was_in_the_way) return claim.stored.get();
  }
  return nullptr;
}

class DynamicResources final : public engine::Plugin {
 public:
  // A claim that exists can change with any placement, so its pod gets a new rule for each attempt.
  void key(const engine::PodRecord& record, const engine::Cluster& cluster,
           model::KeyWriter& key) const override {
    const model::Pod& pod = *record.pod;
    const bool is_extended = requests_a_device_class(record, cluster);
    if (pod.spec->resource_claims.empty() && !is_extended) return;
    const bool is_new = devices::has_only_new_claims(pod, cluster);
    key.write(is_new);
    if (!is_new) return;
    key.write(pod.ns, pod.uid.empty(), cluster.objects().version(model::Kind::ResourceQuota),
              cluster.objects().version(model::Kind::ResourceClaimTemplate),
              devices::DeviceIndex::published_version(cluster.objects()), pod.spec->resource_claims.size());
    for (const model::PodResourceClaim& entry : pod.spec->resource_claims)
      key.write(entry.name, entry.template_name);
    if (!is_extended) return;
    for (const auto* containers : {&pod.spec->init_containers, &pod.spec->containers}) {
      key.write(containers->size());
      for (const model::Container& container : *containers)
        key.write(container.restart_always, container.resources.requests);
    }
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& pod, engine::Cluster& cluster) override {
    devices::PodClaims claims = devices::find_claims(pod, cluster, index_);
    const bool is_refused = claims.refusal.has_value();
    std::unique_ptr<engine::Rule> rule;
    if (is_refused || claims.claims.empty()) {
      rule = std::make_unique<engine::Rule>();
      rule->refusal = std::move(claims.refusal);
    } else {
      rule = std::make_unique<devices::ClaimsRule>(std::move(claims), index_, cluster);
    }
    rule->is_for_one_attempt =
        is_refused || !devices::has_only_new_claims(*pod.pod, cluster);  // A refusal can name the pod.
    return rule;
  }

  engine::PostFilterResult post_filter(engine::FailedAttempt& attempt) override {
    if (!attempt.pre_filter_ran()) return {"not found", true};
    const auto* rule = dynamic_cast<const devices::ClaimsRule*>(attempt.rule());
    if (rule == nullptr)
      return {attempt.cluster().kubernetes().says_no_new_claims ? "no new claims to deallocate" : ""};
    const model::ResourceClaim* idle = find_idle_claim(*rule, attempt);
    if (idle == nullptr) return {"still not schedulable"};
    auto freed = std::make_shared<model::ResourceClaim>(*idle);
    freed->allocation.reset();
    freed->reserved_for.clear();
    return {.text = "deallocation of ResourceClaim completed", .changes = {std::move(freed)}};
  }

  // The first inventory is part of loading a cluster. Later ones wait until a pod needs them.
  void before_batch(engine::Cluster& cluster) override {
    if (!index_.has_inventory() && !cluster.objects().all(model::Kind::ResourceSlice).empty())
      index_.catch_up(cluster);
  }
  void before_attempt(engine::Cluster& cluster) override { index_.catch_up(cluster); }
  const engine::Journal* affected_nodes() const override { return &index_.affected_nodes(); }

 private:
  devices::DeviceIndex index_;
};

}  // namespace

engine::PluginInfo dynamic_resources(const model::Release& release) {
  return {.name = "DynamicResources",
          .points = engine::kPreEnqueue | engine::kPreFilter | engine::kFilter | engine::kPostFilter |
                    engine::kReserve | engine::kPreBind |
                    (release.scores_first_available ? engine::kPreScore | engine::kScore : 0U),
          .reads = engine::Reads::node_spec,
          .reads_kinds = {model::Kind::ResourceClaim, model::Kind::ResourceSlice, model::Kind::DeviceClass,
                          model::Kind::DeviceTaintRule},
          .default_weight = 2,
          .only_for_pods_with = engine::kResourceClaims | engine::kScalarRequests,
          .has_error_verdicts = true,
          .error_without_pre_filter = "not found",
          .make = construct<DynamicResources>};
}

}  // namespace stowage::plugins
