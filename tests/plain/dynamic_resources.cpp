#include <algorithm>

#include "tests/plain/devices.h"
#include "tests/plain/plugin.h"

namespace stowage::plain {
namespace {

Symbol own_claim_name(const Pod& pod, const model::PodResourceClaim& entry) {
  return Symbol(pod.name.str() + "-" + entry.name.str() + "-xxxxx");
}

bool is_used_by(const ResourceClaim& claim, const Pod& pod) {
  return std::ranges::count(claim.reserved_for, pod.name, &model::ClaimUser::name) > 0;
}

std::vector<ResourceClaim> unallocated(std::vector<ResourceClaim> claims) {
  std::erase_if(claims, [](const ResourceClaim& claim) { return claim.allocation.has_value(); });
  return claims;
}

class DynamicResources final : public Plugin {
 public:
  using Plugin::Plugin;

  PreFilter pre_filter() override {
    const std::vector<ResourceClaim> claims = claims_of(pod, objects).claims;
    for (const ResourceClaim& claim : unallocated(claims)) {
      for (const model::DeviceRequest& request : claim.spec->requests) {
        for (const model::DeviceSubRequest& it : request.alternatives) {
          if (objects.find<model::DeviceClass>(it.class_name) == nullptr)
            return {.rejection = "request " + it.result_name.str() + ": device class " + it.class_name.str() +
                                 " does not exist"};
        }
      }
    }
    claims_ = claims;
    return {.skip = claims.empty()};
  }

  Verdict filter(const NodeInfo& node) const override {
    if (!search_devices(unallocated(claims_), *node.node, objects))
      return Verdict::never("cannot allocate all claims");
    Verdict verdict;
    for (const ResourceClaim& claim : claims_) {
      if (!claim.allocation || claim.allocation->nodes.matches(*node.node)) continue;
      unavailable_.insert(claim.name);
      verdict = Verdict::never("resourceclaim not available on the node");
    }
    return verdict;
  }

  PostFilter post_filter() const override {
    if (claims_.empty()) return {"no new claims to deallocate"};
    for (const ResourceClaim& claim : claims_) {
      if (!unavailable_.contains(claim.name) ||
          claim.reserved_for.size() > (is_used_by(claim, pod) ? 1U : 0U))
        continue;
      const auto freed = std::make_shared<ResourceClaim>(claim);
      freed->allocation.reset();
      freed->reserved_for.clear();
      return {"deallocation of ResourceClaim completed", freed};
    }
    return {"still not schedulable"};
  }

 private:
  std::vector<ResourceClaim> claims_;
  mutable std::set<Symbol> unavailable_;
};

}  // namespace

PodClaims claims_of(const Pod& pod, const model::ObjectStore& objects) {
  const bool has_templates =
      std::ranges::all_of(pod.spec->resource_claims, [&](const model::PodResourceClaim& it) {
        return it.template_name.empty() ||
               objects.find<model::ResourceClaimTemplate>(pod.ns, it.template_name) != nullptr;
      });
  PodClaims found;
  for (const model::PodResourceClaim& entry : pod.spec->resource_claims) {
    if (!entry.claim_name.empty()) {
      const auto* claim = objects.find<ResourceClaim>(pod.ns, entry.claim_name);
      if (claim == nullptr)
        return {{}, "could not find ResourceClaim \"" + pod.ns.str() + "/" + entry.claim_name.str() + "\""};
      found.claims.push_back(*claim);
      continue;
    }
    if (!has_templates) return {{}, "pod \"" + pod.full_name() + "\": ResourceClaim not created yet"};
    ResourceClaim& made = found.claims.emplace_back();
    made.ns = pod.ns;
    made.name = own_claim_name(pod, entry);
    made.pod_claim_name = entry.name;
    made.controller =
        std::make_shared<const model::OwnerReference>(model::OwnerReference{"v1", "Pod", pod.name, pod.uid});
    made.spec = objects.find<model::ResourceClaimTemplate>(pod.ns, entry.template_name)->spec;
  }
  return found;
}

bool reserve_claims(const Pod& pod, const Node& node, model::ObjectStore& objects) {
  std::vector<ResourceClaim> claims = claims_of(pod, objects).claims;
  if (claims.empty()) return true;
  const auto allocations = search_devices(unallocated(claims), node, objects);
  if (!allocations) return false;
  auto next = allocations->begin();
  for (ResourceClaim& claim : claims) {
    if (!claim.allocation) {
      claim.allocation = *next++;
      claim.has_delete_protection = true;
    }
    if (!is_used_by(claim, pod)) claim.reserved_for.push_back({pod.name, pod.uid});
    objects.put(std::make_shared<const ResourceClaim>(claim));
  }
  return true;
}

void join_claims(const Pod& pod, model::ObjectStore& objects) {
  for (const model::PodResourceClaim& entry : pod.spec->resource_claims) {
    const auto* claim = objects.find<ResourceClaim>(pod.ns, entry.claim_name);
    if (claim == nullptr || !claim->allocation || is_used_by(*claim, pod)) continue;
    const auto next = std::make_shared<ResourceClaim>(*claim);
    next->reserved_for.push_back({pod.name, pod.uid});
    objects.put(next);
  }
}

void release_claims(const Pod& pod, model::ObjectStore& objects) {
  for (const model::PodResourceClaim& entry : pod.spec->resource_claims) {
    if (entry.claim_name.empty())
      objects.set(Kind::ResourceClaim, {pod.ns, own_claim_name(pod, entry)}, nullptr);
    const auto* claim = objects.find<ResourceClaim>(pod.ns, entry.claim_name);
    if (claim == nullptr || !is_used_by(*claim, pod)) continue;
    const auto next = std::make_shared<ResourceClaim>(*claim);
    std::erase_if(next->reserved_for, [&](const model::ClaimUser& user) { return user.name == pod.name; });
    if (next->reserved_for.empty() && next->has_delete_protection) {
      next->allocation.reset();
      next->has_delete_protection = false;
    }
    objects.put(next);
  }
}

void add_dynamic_resources(Plugins& plugins, const PluginContext& context) {
  plugins["DynamicResources"] = std::make_unique<DynamicResources>(context);
}

}  // namespace stowage::plain
