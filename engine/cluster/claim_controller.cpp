#include "engine/cluster/claim_controller.h"

#include <algorithm>

#include "model/names.h"

namespace stowage::engine {
namespace {

using model::ResourceClaim;

bool has_namesake(const Cluster& cluster, const PodRecord& pod) {
  return pod.older_namesake != nullptr || cluster.find_pod(pod.pod->ns, pod.pod->name) != &pod;
}

// The name follows from the pod's id, which tells it from its namesakes and is the same in every copy.
Symbol usual_claim_name(const std::string& prefix, const PodRecord& pod, std::uint64_t attempt = 0) {
  return model::generate_name(prefix, raw(pod.id), attempt);
}

void leave_claim(Cluster& cluster, const PodRecord& pod, const ResourceClaim& claim) {
  const auto is_pod = [&](const model::ClaimUser& user) { return model::is_user(user, *pod.pod); };
  const auto first = std::find_if(claim.reserved_for.begin(), claim.reserved_for.end(), is_pod);
  if (first == claim.reserved_for.end()) return;
  auto next = std::make_shared<ResourceClaim>(claim);
  if (has_namesake(cluster, pod)) {
    next->reserved_for.erase(next->reserved_for.begin() + (first - claim.reserved_for.begin()));
  } else {
    std::erase_if(next->reserved_for, is_pod);
  }
  if (next->reserved_for.empty() && std::exchange(next->has_delete_protection, false))
    next->allocation.reset();
  cluster.put(std::move(next));
}

void release_own_claim(Cluster& cluster, const PodRecord& pod, const Symbol& entry, bool keeps_it) {
  const ResourceClaim* claim = find_claim_made_for(pod, entry, cluster.objects());
  if (claim == nullptr) return;
  const auto is_pod = [&](const model::ClaimUser& user) { return model::is_user(user, *pod.pod); };
  if (!keeps_it && std::all_of(claim->reserved_for.begin(), claim->reserved_for.end(), is_pod)) {
    cluster.remove(Kind::ResourceClaim, Symbol(claim->ns), Symbol(claim->name));
  } else {
    leave_claim(cluster, pod, *claim);
  }
}

}  // namespace

std::shared_ptr<ResourceClaim> make_claim_for(const PodRecord& pod, const Symbol& entry,
                                              model::ResourceClaimSpecRef spec,
                                              const model::ObjectStore& objects) {
  auto claim = std::make_shared<ResourceClaim>();
  claim->ns = pod.pod->ns;
  const std::string prefix = model::generated_claim_prefix(pod.pod->name, entry);
  // Two long entries can be cut to one prefix, so the entry counts too.
  for (std::uint64_t salt = entry.hash();
       claim->name.empty() || objects.find<ResourceClaim>(claim->ns, claim->name) != nullptr;)
    claim->name = usual_claim_name(prefix, pod, salt++);
  claim->controller = std::make_shared<const model::OwnerReference>(
      model::OwnerReference{"v1", "Pod", pod.pod->name, pod.pod->uid});
  claim->spec = std::move(spec);
  claim->pod_claim_name = entry;
  claim->is_made_up = true;
  claim->applied = pod.pod->applied;
  return claim;
}

const ResourceClaim* find_claim_made_for(const PodRecord& record, const Symbol& entry,
                                         const model::ObjectStore& objects) {
  const Pod& pod = *record.pod;
  const auto owned = [&](const ResourceClaim* claim) {
    return claim != nullptr && model::is_owned_by(*claim, pod);
  };
  if (const Symbol* noted =
          pod.status.claims ? model::find(pod.status.claims->claim_names, entry) : nullptr) {
    if (const auto* claim = objects.find<ResourceClaim>(pod.ns, *noted); owned(claim)) return claim;
  }
  // A claim that is made at Reserve is not noted in the pod. Its name is the first that was free.
  const std::string prefix = model::generated_claim_prefix(pod.name, entry);
  constexpr std::uint64_t kMostAttempts = 8;
  for (std::uint64_t attempt = 0; attempt < kMostAttempts; ++attempt) {
    const auto* claim =
        objects.find<ResourceClaim>(pod.ns, usual_claim_name(prefix, record, entry.hash() + attempt));
    if (owned(claim) && claim->is_made_up && claim->pod_claim_name == entry) return claim;
  }
  return nullptr;
}

bool is_waiting_user(const model::ClaimUser& user, const PodRecord& pod, const Cluster& cluster) {
  return model::is_user(user, *pod.pod) && (!pod.pod->uid.empty() || !has_namesake(cluster, pod));
}

void update_claim_users(Cluster& cluster, const PodRecord& record) {
  const Pod& pod = *record.pod;
  if (pod.is_finished()) return release_claims(cluster, record);
  if (record.node == nullptr || !cluster.runs_claim_controller()) return;
  for (const model::PodResourceClaim& entry : pod.spec->resource_claims) {
    const ResourceClaim* claim = entry.claim_name.empty()
                                     ? find_claim_made_for(record, entry.name, cluster.objects())
                                     : cluster.objects().find<ResourceClaim>(pod.ns, entry.claim_name);
    const auto is_pod = [&](const model::ClaimUser& user) { return model::is_user(user, pod); };
    if (claim == nullptr || !claim->allocation ||
        std::any_of(claim->reserved_for.begin(), claim->reserved_for.end(), is_pod))
      continue;
    auto next = std::make_shared<ResourceClaim>(*claim);
    next->reserved_for.push_back({pod.name, pod.uid});
    cluster.put(std::move(next));
  }
}

void release_claims(Cluster& cluster, const PodRecord& pod, bool will_wait) {
  if ((pod.features & (kResourceClaims | kScalarRequests)) == 0 || !cluster.runs_claim_controller() ||
      cluster.objects().all(Kind::ResourceClaim).empty()) {
    return;
  }
  // The claims that name a waiting pod's namesake are the namesake's.
  const bool may_be_user = pod.node != nullptr || !pod.pod->uid.empty() || !has_namesake(cluster, pod);
  for (const model::PodResourceClaim& entry : pod.pod->spec->resource_claims) {
    if (entry.claim_name.empty()) {
      release_own_claim(cluster, pod, entry.name, will_wait && pod.pod->status.claims);
    } else if (const auto* claim = cluster.objects().find<ResourceClaim>(pod.pod->ns, entry.claim_name);
               claim != nullptr && may_be_user) {
      leave_claim(cluster, pod, *claim);
    }
  }
  if ((pod.features & kScalarRequests) != 0)
    release_own_claim(cluster, pod, model::kExtendedResourcesClaim, false);
}

}  // namespace stowage::engine
