#include "controllers/cluster/template_claims.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/cluster/claim_controller.h"

namespace stowage::controllers {

std::vector<model::ResourceClaim> claims_from_templates(const model::Pod& pod,
                                                        const model::ObjectStore& objects) {
  std::vector<model::ResourceClaim> claims;
  for (const model::PodResourceClaim& entry : pod.spec->resource_claims) {
    const auto* source = objects.find<model::ResourceClaimTemplate>(pod.ns, entry.template_name);
    if (source == nullptr) continue;
    model::ResourceClaim& claim = claims.emplace_back();
    claim.ns = pod.ns;
    claim.spec = source->spec;
    claim.pod_claim_name = entry.name;
  }
  return claims;
}

bool TemplateClaims::mark(model::Pod& pod) const {
  if (pod.spec->resource_claims.empty()) return false;
  pod.status.claims = nullptr;
  if (!quotas_.counts_resource_claims(pod.ns)) return false;
  pod.status.claims =
      std::make_shared<const model::PodClaimStatus>(model::PodClaimStatus{.are_made_with_pod = true});
  return true;
}

void TemplateClaims::create(const engine::PodRecord& pod) {
  if (!create_missing(pod) && refused_) refused_->push_back(pod.pod);
}

bool TemplateClaims::create_missing(const engine::PodRecord& pod) {
  for (const model::ResourceClaim& wanted : claims_from_templates(*pod.pod, cluster_.objects())) {
    if (engine::find_claim_made_for(pod, wanted.pod_claim_name, cluster_.objects()) != nullptr) continue;
    if (const Rejection rejection = quotas_.charge(wanted)) {
      warnings_.add(
          "resource claim quota",
          fmt::format(
              "pod {} waits for its claim: resourceclaims.resource.k8s.io \"{}xxxxx\" is forbidden: {}",
              pod.pod->full_name(), model::generated_claim_prefix(pod.pod->name, wanted.pod_claim_name),
              *rejection));
      return false;
    }
    cluster_.put(engine::make_claim_for(pod, wanted.pod_claim_name, wanted.spec, cluster_.objects()));
  }
  return true;
}

void TemplateClaims::before_delete(const engine::PodRecord& pod) {
  if (pod.pod->spec->resource_claims.empty() || !quotas_.counts_resource_claims(pod.pod->ns)) return;
  for (const model::PodResourceClaim& entry : pod.pod->spec->resource_claims) {
    const model::ResourceClaim* claim = engine::find_claim_made_for(pod, entry.name, cluster_.objects());
    if (claim == nullptr) continue;
    quotas_.give_back(*claim);
    has_given_back_ = true;
  }
}

void TemplateClaims::after_eviction(const model::Pod& pod) {
  if (pod.spec->resource_claims.empty() || !quotas_.counts_resource_claims(pod.ns)) return;
  for (const model::ResourceClaim& claim : claims_from_templates(pod, cluster_.objects()))
    quotas_.give_back(claim);
  has_given_back_ = true;
}

void TemplateClaims::retry() {
  if (!std::exchange(has_given_back_, false)) return;
  if (!refused_) {
    refused_.emplace();
    for (const engine::PodId id : cluster_.waiting_pods()) {
      if (const model::PodRef& pod = cluster_.pod(id).pod; pod->has_claims_made_with_it())
        refused_->push_back(pod);
    }
  }
  std::erase_if(*refused_, [&](const model::PodRef& pod) {
    const engine::PodRecord* record = cluster_.find_pod(pod->ns, pod->name);
    while (record != nullptr && record->pod != pod) record = record->older_namesake;
    return record == nullptr || create_missing(*record);
  });
}

}  // namespace stowage::controllers
