#include "plugins/devices/claims_rule.h"

#include <algorithm>

#include "engine/framework/attempt_error.h"
#include "plugins/devices/miss_explainer.h"
#include "plugins/devices/reservation.h"

namespace stowage::plugins::devices {
namespace {

using Outcome = SearchResult::Outcome;

bool has_first_available(const PodClaim& claim) {
  return std::any_of(claim.spec->requests.begin(), claim.spec->requests.end(),
                     [](const model::DeviceRequest& request) { return request.is_first_available; });
}

// Each request with `firstAvailable` earns more, the earlier the subrequest that it got.
std::int64_t score_claim(const model::ResourceClaimSpec& spec, const model::Allocation& allocation) {
  constexpr std::int64_t kBest = 8;
  std::int64_t score = 0;
  for (const model::DeviceRequest& request : spec.requests) {
    for (std::int64_t i = 0; request.is_first_available && i < std::ssize(request.alternatives); ++i) {
      const auto is_for_it = [&](const model::AllocatedDevice& it) {
        return it.request == request.alternatives[i].result_name;
      };
      if (std::any_of(allocation.devices.begin(), allocation.devices.end(), is_for_it)) score += kBest - i;
    }
  }
  return score;
}

void write_spec(const model::ResourceClaimSpec& spec, model::KeyWriter& key) {
  key.write(spec.requests.size(), spec.constraints.size());
  for (const model::DeviceRequest& request : spec.requests) {
    key.write(request.name, request.is_first_available, request.alternatives.size());
    for (const model::DeviceSubRequest& it : request.alternatives)
      key.write(it.name, it.class_name, it.selectors, it.count, it.wants_all, it.admin_access, it.tolerations,
                it.capacity);
  }
  for (const model::DeviceConstraint& it : spec.constraints)
    key.write(it.rule, it.domain, it.id, it.requests);
}

[[noreturn]] void throw_for(const SearchResult& result, const PodClaims& claims, const model::Pod& pod) {
  const std::string text =
      result.claim ? "claim " + claims.unallocated(*result.claim).full_name(pod) + result.text : result.text;
  if (result.outcome == Outcome::unknown) throw engine::AttemptUnknown(text);
  throw engine::FilterError("running \"DynamicResources\" filter plugin: " + text);
}

}  // namespace

ClaimsRule::ClaimsRule(PodClaims claims, DeviceIndex& index, const engine::Cluster& cluster)
    : claims_(std::move(claims)),
      index_(index),
      cluster_(cluster),
      inventory_version_(index.inventory_version()),
      has_allocated_claims_(claims_.requests.claims().size() != claims_.claims.size()) {
  if (!cluster.kubernetes().scores_first_available ||
      std::none_of(claims_.claims.begin(), claims_.claims.end(), has_first_available))
    skip_score();
}

engine::Verdict ClaimsRule::check(const engine::NodeView& node) const {
  if (is_outdated()) return engine::Verdict::never(kCannotAllocate);
  if (!claims_.requests.claims().empty()) {
    const Site site = index_.site(node.record);
    const Outcome outcome = search(claims_.requests, site).outcome;
    if (outcome == Outcome::error || outcome == Outcome::unknown) return engine::Verdict::error(kSearchEnded);
    if (outcome == Outcome::no_solution) {
      const bool blames_pools = site.release.skips_invalid_device_pools && site.seen.first_invalid_pool;
      return engine::Verdict::never(blames_pools ? kInvalidPools : kCannotAllocate);
    }
  }
  const auto is_elsewhere = [&](const PodClaim& it) { return it.is_unavailable_on(node.node()); };
  if (has_allocated_claims_ && std::any_of(claims_.claims.begin(), claims_.claims.end(), is_elsewhere))
    return engine::Verdict::never(kNotAvailable);
  return engine::Verdict::pass();
}

std::vector<std::string> ClaimsRule::describe(engine::Verdict verdict, const model::Node& /*node*/) const {
  if (verdict.reasons == kNotAvailable) return {"resourceclaim not available on the node"};
  return {verdict.reasons == kInvalidPools ? "invalid resource pools were encountered"
                                           : "cannot allocate all claims"};
}

void ClaimsRule::raise_error(const engine::PodRecord& pod, const engine::NodeView& node) const {
  throw_for(search(claims_.requests, index_.site(node.record)), claims_, *pod.pod);
}

std::shared_ptr<const engine::MissExplainer> ClaimsRule::explainer(const engine::PodRecord& /*pod*/,
                                                                   const engine::Cluster& cluster) const {
  return explain_claims(claims_, index_, cluster);
}

std::int64_t ClaimsRule::score_node(const engine::NodeView& node) const {
  if (is_outdated()) return 0;
  const Site site = index_.site(node.record);
  const SearchResult result = search(claims_.requests, site);
  std::int64_t score = 0;
  std::size_t position = 0;
  for (const PodClaim& claim : claims_.claims) {
    score +=
        score_claim(*claim.spec, claim.is_allocated() ? *claim.stored->allocation
                                                      : make_allocation(position++, result.choices, site));
  }
  return score;
}

std::vector<model::ObjectRef> ClaimsRule::reserve(const engine::PodRecord& pod,
                                                  const engine::NodeView& node) const {
  // The victims of a preemption may have been the last users of an allocated claim.
  std::optional<PodClaims> found_again;
  if (has_allocated_claims_) found_again = find_claims(pod, cluster_, index_);
  const PodClaims& claims = found_again ? *found_again : claims_;
  if (claims.refusal) throw engine::ReserveRefused(claims.refusal->message);

  const Site site = index_.site(node.record);
  const SearchResult result = search(claims.requests, site);
  if (result.outcome == Outcome::no_solution) throw engine::ReserveRefused("cannot allocate all claims");
  if (result.outcome != Outcome::allocated) throw_for(result, claims, *pod.pod);
  return reserve_claims(pod, claims, result.choices, site, cluster_);
}

bool ClaimsRule::column_key(model::KeyWriter& key) const {
  for (const PodClaim& claim : claims_.claims) {
    key.write(claim.is_allocated());
    if (!claim.is_allocated()) {
      write_spec(*claim.spec, key);
      continue;
    }
    const model::NodeSelection& nodes = claim.stored->allocation->nodes;
    key.write(nodes.node_name, nodes.selector != nullptr,
              score_claim(*claim.spec, *claim.stored->allocation));
    if (nodes.selector) key.write(*nodes.selector);
    // Columns do not depend on who uses a claim, but a failure is shared by them too, and PostFilter does.
    if (claim.stored->reserved_for.size() <= 1) key.write(claim.stored->ns, claim.stored->name);
  }
  for (const Request& request : claims_.requests.all()) key.write(request.extended_resources);
  return true;
}

}  // namespace stowage::plugins::devices
