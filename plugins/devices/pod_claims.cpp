#include "plugins/devices/pod_claims.h"

#include <fmt/core.h>

#include <algorithm>

#include "engine/cluster/claim_controller.h"
#include "model/policy.h"
#include "plugins/devices/extended_resources.h"

namespace stowage::plugins::devices {
namespace {

class ClaimFinder {
 public:
  ClaimFinder(const engine::PodRecord& record, const engine::Cluster& cluster)
      : record_(record), pod_(*record.pod), cluster_(cluster), objects_(cluster.objects()) {}

  PodClaims find(DeviceIndex& index) {
    if (!pod_.spec->resource_claims.empty() && !cluster_.kubernetes().serves_resource_v1)
      refuse(Why::unknown, "stowage does not model how Kubernetes allocates devices before 1.34");
    for (const model::PodResourceClaim& entry : pod_.spec->resource_claims) add_entry(entry);
    ExtendedResourceClaim extended;
    if ((record_.features & engine::kScalarRequests) != 0)
      extended = extended_resource_claim(*pod_.spec, objects_, cluster_.kubernetes());
    if (!extended.why_unknown.empty()) refuse(Why::unknown, extended.why_unknown);
    if (extended.spec) found_.claims.push_back({model::kExtendedResourcesClaim, extended.spec});

    for (const PodClaim& claim : found_.claims) {
      if (!claim.is_allocated()) check_requests(claim);
    }
    for (const PodClaim& claim : found_.claims) {
      if (found_.refusal || claim.is_allocated()) continue;
      // Beside another claim, upstream allocates for extended resources even where a device plugin has them.
      found_.requests.add_claim(
          claim.spec, objects_, index.selectors(),
          found_.claims.size() == 1 ? extended.resources : std::vector<model::Symbol>());
    }
    return std::move(found_);
  }

 private:
  using Why = engine::Refusal::Kind;

  void refuse(Why kind, std::string message) {
    if (!found_.refusal) found_.refusal = {kind, std::move(message)};
  }

  // A pod that has been through a real cluster had its claims there, so a state without any is incomplete.
  void refuse_missing(model::Kind kind, std::string message) {
    if (!cluster_.runs_claim_controller() || !objects_.all(kind).empty() || pod_.uid.empty())
      return refuse(Why::held_back, std::move(message));
    refuse(Why::unknown,
           fmt::format("the pod needs a {0}, but the state has none at all; add {1} to the dump",
                       model::info(kind).name, model::info(kind).plural));
  }

  void add_entry(const model::PodResourceClaim& entry) {
    if (!entry.claim_name.empty()) return add_stored(entry, entry.claim_name);
    if (pod_.has_claims_made_with_it()) {
      const model::ResourceClaim* made = engine::find_claim_made_for(record_, entry.name, objects_);
      return made != nullptr ? add_stored(entry, made->name) : refuse(Why::held_back, not_created_yet());
    }
    const model::Symbol* noted =
        pod_.status.claims ? model::find(pod_.status.claims->claim_names, entry.name) : nullptr;
    if (noted != nullptr && noted->empty()) return;
    const auto* claim = noted != nullptr ? objects_.find<model::ResourceClaim>(pod_.ns, *noted) : nullptr;
    const bool is_its_own = claim != nullptr && model::is_owned_by(*claim, pod_);
    if (!is_its_own && cluster_.runs_claim_controller()) return add_from_template(entry);
    if (noted == nullptr) return refuse(Why::held_back, not_created_yet());
    add_stored(entry, *noted);
    if (claim != nullptr && !is_its_own) {
      refuse(Why::held_back, fmt::format("ResourceClaim {} was not created for pod {} (pod is not owner)",
                                         claim->full_name(), pod_.full_name()));
    }
  }

  void add_stored(const model::PodResourceClaim& entry, const model::Symbol& name) {
    const model::ObjectStore::Table& claims = objects_.all(model::Kind::ResourceClaim);
    const auto at = claims.find({pod_.ns, name});
    if (at == claims.end()) {
      return refuse_missing(model::Kind::ResourceClaim, fmt::format("could not find ResourceClaim \"{}/{}\"",
                                                                    pod_.ns.view(), name.view()));
    }
    auto claim = std::static_pointer_cast<const model::ResourceClaim>(at->second);
    if (claim->terminating)
      return refuse(Why::held_back, fmt::format("resourceclaim \"{}\" is being deleted", name.view()));
    found_.claims.push_back({entry.name, claim->spec, claim});
  }

  void add_from_template(const model::PodResourceClaim& entry) {
    if (!can_make_claims()) return refuse_missing(model::Kind::ResourceClaimTemplate, not_created_yet());
    found_.claims.push_back(
        {entry.name, objects_.find<model::ResourceClaimTemplate>(pod_.ns, entry.template_name)->spec});
  }

  // The controller notes none of a pod's claims unless it can make them all.
  bool can_make_claims() const {
    return std::all_of(pod_.spec->resource_claims.begin(), pod_.spec->resource_claims.end(),
                       [&](const model::PodResourceClaim& it) {
                         return !it.claim_name.empty() || objects_.find<model::ResourceClaimTemplate>(
                                                              pod_.ns, it.template_name) != nullptr;
                       });
  }

  std::string not_created_yet() const {
    return fmt::format("pod \"{}\": ResourceClaim not created yet", pod_.full_name());
  }

  // Quotas are charged before a pod is scheduled, and there a claim and an extended resource count apart.
  void check_quotas(const PodClaim& claim, const model::DeviceClass& device_class) {
    const model::Release& release = cluster_.kubernetes();
    const bool is_extended = claim.entry == model::kExtendedResourcesClaim;
    if (!pod_.uid.empty() || !release.device_extended_resources ||
        !(is_extended || release.device_classes_are_resources))
      return;
    objects_.for_each_in<model::ResourceQuota>(pod_.ns, [&](const model::ResourceQuota& quota) {
      for (const auto& [resource, hard] : quota.hard) {
        const std::string_view name = resource.view();
        const bool is_of_other_form =
            is_extended ? name == model::kClaimCountQuota ||
                              name == device_class.name.str().append(model::kDeviceQuotaSuffix)
                        : name.starts_with("requests.") &&
                              class_for_resource(model::Symbol(name.substr(name.find('.') + 1)), objects_,
                                                 release) == &device_class;
        if (!is_of_other_form) continue;
        refuse(
            Why::unknown,
            fmt::format("the ResourceQuota {} limits {}, and stowage does not model how it counts {}",
                        quota.name.view(), name, is_extended ? "an extended resource" : "a resource claim"));
      }
    });
  }

  void check_requests(const PodClaim& claim) {
    if (const char* gate = claim.spec->needs_gate) {
      refuse(Why::unknown,
             fmt::format("the pod's claim \"{0}\" depends on the feature gate {1}, which is off; if the "
                         "cluster has it on, pass --feature-gates {1}=true",
                         claim.entry.view(), gate));
    }
    for (const model::DeviceRequest& request : claim.spec->requests) {
      for (const model::DeviceSubRequest& it : request.alternatives) {
        if (const auto* device_class = objects_.find<model::DeviceClass>(it.class_name)) {
          check_quotas(claim, *device_class);
          continue;
        }
        refuse(Why::unschedulable, fmt::format("request {}: device class {} does not exist",
                                               it.result_name.view(), it.class_name.view()));
      }
    }
  }

  const engine::PodRecord& record_;
  const model::Pod& pod_;
  const engine::Cluster& cluster_;
  const model::ObjectStore& objects_;
  PodClaims found_;
};

}  // namespace

std::string PodClaim::full_name(const model::Pod& pod) const {
  if (stored && !stored->is_made_up) return stored->full_name();
  if (entry == model::kExtendedResourcesClaim) return pod.ns.str() + '/' + model::kExtendedResourcesClaim;
  return fmt::format("{}/{}xxxxx", pod.ns.view(), model::generated_claim_prefix(pod.name, entry));
}

const PodClaim& PodClaims::unallocated(std::size_t position) const {
  return *std::find_if(claims.begin(), claims.end(),
                       [&](const PodClaim& it) { return !it.is_allocated() && position-- == 0; });
}

bool has_only_new_claims(const model::Pod& pod, const engine::Cluster& cluster) {
  const std::vector<model::PodResourceClaim>& entries = pod.spec->resource_claims;
  if (entries.empty()) return true;
  return !pod.status.claims && cluster.runs_claim_controller() &&
         std::all_of(entries.begin(), entries.end(),
                     [](const model::PodResourceClaim& it) { return it.claim_name.empty(); });
}

PodClaims find_claims(const engine::PodRecord& pod, const engine::Cluster& cluster, DeviceIndex& index) {
  return ClaimFinder(pod, cluster).find(index);
}

}  // namespace stowage::plugins::devices
