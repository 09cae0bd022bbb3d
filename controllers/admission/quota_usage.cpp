#include "controllers/admission/quota_usage.h"

#include <algorithm>

#include "model/requests.h"
#include "model/resource_claim.h"
#include "model/workload.h"
#include "plugins/volumes/claims.h"

namespace stowage::controllers {
namespace {

struct QuotaResource {
  explicit QuotaResource(std::string_view text) : name(text) {
    is_limit = text.starts_with("limits.");
    has_prefix = is_limit || text.starts_with("requests.");
    if (has_prefix) name.remove_prefix(text.find('.') + 1);
  }
  bool is_cpu_or_memory() const { return name == "cpu" || name == "memory"; }

  std::string_view name;
  bool is_limit;
  bool has_prefix;
};

const model::Quantity* amount_named(const model::ResourceList& list, std::string_view name) {
  const auto at =
      std::find_if(list.begin(), list.end(), [&](const auto& entry) { return entry.name == name; });
  return at == list.end() ? nullptr : &at->amount;
}

bool has_pod_level_resources(const model::PodSpec& spec) {
  return !spec.resources.requests.empty() || !spec.resources.limits.empty();
}

bool asks_for_cpu_or_memory(const model::ResourceRequirements& resources) {
  for (const auto* list : {&resources.requests, &resources.limits}) {
    for (const auto& [name, amount] : *list) {
      if ((name == "cpu" || name == "memory") && !amount.is_zero()) return true;
    }
  }
  return false;
}

bool has_cross_namespace_affinity(const model::PodSpec& spec) {
  if (!spec.affinity) return false;
  const model::Affinity& all = *spec.affinity;
  for (const auto* terms :
       {&all.pod.required, &all.pod.preferred, &all.pod_anti.required, &all.pod_anti.preferred}) {
    for (const model::PodAffinityTerm& term : *terms) {
      if (!term.namespaces.empty() || term.namespace_selector) return true;
    }
  }
  return false;
}

bool matches_quota_scope(const model::Requirement& scope, const model::PodSpec& spec) {
  if (scope.key == "Terminating") return spec.has_active_deadline;
  if (scope.key == "NotTerminating") return !spec.has_active_deadline;
  if (scope.key == "BestEffort") return is_best_effort(spec);
  if (scope.key == "NotBestEffort") return !is_best_effort(spec);
  if (scope.key == "CrossNamespacePodAffinity") return has_cross_namespace_affinity(spec);
  if (scope.key != "PriorityClass") return false;
  if (spec.priority_class_name.empty()) return scope.matches({});
  return scope.matches({{scope.key, spec.priority_class_name}});
}

bool matches_quota_scope(const model::Requirement& scope, const model::Object& object) {
  if (object.kind == model::Kind::Pod)
    return matches_quota_scope(scope, *static_cast<const model::Pod&>(object).spec);
  if (object.kind != model::Kind::PersistentVolumeClaim || scope.key != "VolumeAttributesClass") return false;
  const model::Symbol& name =
      static_cast<const model::PersistentVolumeClaim&>(object).volume_attributes_class_name;
  return name.empty() ? scope.matches({}) : scope.matches({{scope.key, name}});
}

constexpr model::Quantity kOneObject = model::Quantity::from_units(1);

// Such as count/deployments.apps. The oldest kinds go by their plural alone too.
bool counts_kind(std::string_view resource, model::Kind kind) {
  const model::KindInfo& about = model::info(kind);
  const std::size_t slash = about.api_version.find('/');
  if (slash == std::string_view::npos)
    return resource == about.plural || resource == "count/" + std::string(about.plural);
  return resource ==
         "count/" + std::string(about.plural) + '.' + std::string(about.api_version.substr(0, slash));
}

model::Quantity claim_usage(const model::PersistentVolumeClaim& claim, std::string_view resource) {
  const std::string own_class = plugins::volumes::class_name(claim).str() + ".storageclass.storage.k8s.io/";
  if (resource.starts_with(own_class)) resource.remove_prefix(own_class.size());
  if (resource == "requests.storage") return claim.requested_storage.value_or(model::Quantity{});
  return resource == "persistentvolumeclaims" ? kOneObject : model::Quantity{};
}

// A request is charged the most that it can come to.
model::Quantity device_usage(const model::ResourceClaim& claim, std::string_view resource) {
  model::Quantity sum;
  if (!resource.ends_with(model::kDeviceQuotaSuffix)) return sum;
  resource.remove_suffix(model::kDeviceQuotaSuffix.size());
  for (const model::DeviceRequest& request : claim.spec->requests) {
    std::int64_t most = 0;
    for (const model::DeviceSubRequest& it : request.alternatives) {
      if (it.class_name == resource)
        most = std::max(most, it.wants_all ? model::kMostDevicesPerClaim : it.count);
    }
    sum += model::Quantity::from_units(most);
  }
  return sum;
}

model::Quantity object_usage(const model::Object& object, std::string_view resource) {
  if (counts_kind(resource, object.kind)) return kOneObject;
  if (object.kind == model::Kind::PersistentVolumeClaim) {
    return claim_usage(static_cast<const model::PersistentVolumeClaim&>(object), resource);
  }
  if (object.kind == model::Kind::ResourceClaim)
    return device_usage(static_cast<const model::ResourceClaim&>(object), resource);
  if (object.kind != model::Kind::Service) return {};
  const auto& service = static_cast<const model::Service&>(object);
  if (resource == "services.nodeports") return model::Quantity::from_units(service.node_ports);
  return resource == "services.loadbalancers" && service.is_load_balancer ? kOneObject : model::Quantity{};
}

}  // namespace

bool is_best_effort(const model::PodSpec& spec) {
  if (has_pod_level_resources(spec)) return !asks_for_cpu_or_memory(spec.resources);
  const auto asks = [](const model::Container& one) { return asks_for_cpu_or_memory(one.resources); };
  return std::none_of(spec.containers.begin(), spec.containers.end(), asks) &&
         std::none_of(spec.init_containers.begin(), spec.init_containers.end(), asks);
}

bool is_in_quota_scope(const model::ResourceQuota& quota, const model::Object& object) {
  return std::ranges::all_of(
      quota.scopes, [&](const model::Requirement& scope) { return matches_quota_scope(scope, object); });
}

QuotaUsage::QuotaUsage(const model::Object& object, const model::Object* stored)
    : object_(object), stored_(stored) {
  if (object.kind != model::Kind::Pod) return;
  requests_ = model::pod_requests(static_cast<const model::Pod&>(object), {.use_status = true});
  limits_ = model::pod_limits(static_cast<const model::Pod&>(object));
}

model::Quantity QuotaUsage::of(std::string_view resource) const {
  if (object_.kind == model::Kind::Pod) return of_pod(resource);
  return object_usage(object_, resource) -
         (stored_ != nullptr ? object_usage(*stored_, resource) : model::Quantity{});
}

model::Quantity QuotaUsage::of_pod(std::string_view resource) const {
  if (resource == "count/pods") return kOneObject;
  if (static_cast<const model::Pod&>(object_).is_finished()) return {};
  if (resource == "pods") return kOneObject;

  const QuotaResource parsed(resource);
  const bool is_counted =
      parsed.is_cpu_or_memory() || parsed.name == "ephemeral-storage" ||
      (!parsed.is_limit && (model::is_huge_pages(parsed.name) ||
                            (parsed.has_prefix && model::is_extended_resource(parsed.name))));
  const model::Quantity* amount = amount_named(parsed.is_limit ? limits_ : requests_, parsed.name);
  return is_counted && amount != nullptr ? *amount : model::Quantity{};
}

std::vector<std::string> containers_without(std::string_view resource, const model::PodSpec& spec) {
  const QuotaResource parsed(resource);
  std::vector<std::string> names;
  if (!parsed.is_cpu_or_memory() || has_pod_level_resources(spec)) return names;
  for (const auto* containers : {&spec.containers, &spec.init_containers}) {
    for (const model::Container& container : *containers) {
      const auto& list = parsed.is_limit ? container.resources.limits : container.resources.requests;
      if (amount_named(list, parsed.name) == nullptr) names.push_back(container.name.str());
    }
  }
  std::sort(names.begin(), names.end());
  return names;
}

}  // namespace stowage::controllers
