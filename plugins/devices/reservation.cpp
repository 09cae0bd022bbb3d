#include "plugins/devices/reservation.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/cluster/claim_controller.h"
#include "engine/framework/attempt_error.h"

namespace stowage::plugins::devices {
namespace {

using ClaimPointer = std::shared_ptr<model::ResourceClaim>;

bool is_listed(const engine::PodRecord& pod, const model::ResourceClaim& claim,
               const engine::Cluster& cluster) {
  return std::any_of(claim.reserved_for.begin(), claim.reserved_for.end(), [&](const model::ClaimUser& user) {
    return engine::is_waiting_user(user, pod, cluster);
  });
}

std::string invalid_reservation(const model::ResourceClaim& claim, std::string_view problem) {
  return fmt::format(
      "add reservation to claim {}: ResourceClaim.resource.k8s.io \"{}\" is invalid: status.reservedFor{}",
      claim.full_name(), claim.name.view(), problem);
}

// Why the claim cannot take the pod as a user, after the pod's earlier claims have been stored.
std::optional<std::string> find_pre_bind_fault(const engine::PodRecord& pod,
                                               const model::ResourceClaim& stored,
                                               const std::vector<model::ObjectRef>& earlier) {
  if (std::any_of(earlier.begin(), earlier.end(),
                  [&](const model::ObjectRef& it) { return it->name == stored.name; })) {
    if (!stored.allocation)
      return fmt::format("claim {} got allocated elsewhere in the meantime", stored.full_name());
    return invalid_reservation(stored, fmt::format("[{}]: Duplicate value: \"{}\"",
                                                   stored.reserved_for.size() + 1, pod.pod->uid.view()));
  }
  if (stored.reserved_for.size() < model::kMostUsersPerClaim) return std::nullopt;
  return invalid_reservation(stored, fmt::format(": Too many: {}: must have at most {} items",
                                                 stored.reserved_for.size() + 1, model::kMostUsersPerClaim));
}

// The claims that existed before keep their new allocations. Unreserve takes the pod off their users.
[[noreturn]] void fail_pre_bind(const std::string& fault, const PodClaims& claims,
                                const std::vector<model::ObjectRef>& earlier) {
  std::vector<model::ObjectRef> kept;
  for (std::size_t i = 0; i < earlier.size(); ++i) {
    const PodClaim& claim = claims.claims[i];
    if (!claim.stored || claim.is_allocated()) continue;
    const auto allocated =
        std::make_shared<model::ResourceClaim>(static_cast<const model::ResourceClaim&>(*earlier[i]));
    allocated->reserved_for = claim.stored->reserved_for;
    kept.push_back(allocated);
  }
  throw engine::PreBindError("running PreBind plugin \"DynamicResources\": " + fault, std::move(kept));
}

}  // namespace

std::vector<model::ObjectRef> reserve_claims(const engine::PodRecord& pod, const PodClaims& claims,
                                             const Choices& choices, const Site& site,
                                             const engine::Cluster& cluster) {
  std::vector<model::ObjectRef> reserved;
  reserved.reserve(claims.claims.size());
  std::size_t position = 0;  // Among those to allocate.
  for (const PodClaim& claim : claims.claims) {
    const bool is_new_user = !claim.stored || !is_listed(pod, *claim.stored, cluster);
    if (claim.stored && is_new_user) {
      if (const std::optional<std::string> fault = find_pre_bind_fault(pod, *claim.stored, reserved))
        fail_pre_bind(*fault, claims, reserved);
    }
    if (claim.entry == model::kExtendedResourcesClaim && site.leaves_out(claims.requests.all().back()))
      continue;
    ClaimPointer next = claim.stored
                            ? std::make_shared<model::ResourceClaim>(*claim.stored)
                            : engine::make_claim_for(pod, claim.entry, claim.spec, cluster.objects());
    if (!next->allocation) {
      next->allocation = make_allocation(position++, choices, site);
      next->has_delete_protection = true;
    }
    if (is_new_user) next->reserved_for.push_back({pod.pod->name, pod.pod->uid});
    reserved.push_back(std::move(next));
  }
  return reserved;
}

}  // namespace stowage::plugins::devices
