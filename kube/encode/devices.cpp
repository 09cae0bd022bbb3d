#include "kube/encode/parts.h"
#include "kube/extender/affinity_json.h"
#include "model/names.h"

namespace stowage::kube::encode {
namespace {

JsonWriter device_toleration_json(const model::Toleration& toleration) {
  constexpr std::string_view kEffects[] = {"", "NoSchedule", "PreferNoSchedule", "NoExecute"};
  return JsonWriter()
      .add_unless_empty("key", toleration.key)
      .add("operator", toleration.exists ? "Exists" : "Equal")
      .add_unless_empty("value", toleration.value)
      .add_unless_empty("effect", kEffects[static_cast<std::size_t>(toleration.effect)]);
}

JsonWriter sub_request_json(const model::DeviceSubRequest& request) {
  JsonWriter json;
  json.add("deviceClassName", request.class_name)
      .add("allocationMode", request.wants_all ? "All" : "ExactCount");
  if (!request.wants_all) json.add("count", request.count);
  json.add_list_unless_empty("selectors", request.selectors, [](const model::Symbol& expression) {
    return JsonWriter().add("cel", JsonWriter().add("expression", expression));
  });
  if (!request.capacity.empty())
    json.add("capacity", JsonWriter().add("requests", resource_list_json(request.capacity)));
  return json.add_unless_empty("adminAccess", request.admin_access)
      .add_list_unless_empty("tolerations", request.tolerations, device_toleration_json);
}

JsonWriter device_request_json(const model::DeviceRequest& request) {
  JsonWriter json;
  json.add("name", request.name);
  if (!request.is_first_available) return json.add("exactly", sub_request_json(request.alternatives.front()));
  return json.add_list("firstAvailable", request.alternatives,
                       [](const model::DeviceSubRequest& alternative) {
                         return sub_request_json(alternative).add("name", alternative.name);
                       });
}

JsonWriter device_constraint_json(const model::DeviceConstraint& constraint) {
  using Rule = model::DeviceConstraint::Rule;
  JsonWriter json;
  json.add_list_unless_empty("requests", constraint.requests);
  if (constraint.rule == Rule::Empty) return json;
  return json.add(constraint.rule == Rule::MatchAttribute ? "matchAttribute" : "distinctAttribute",
                  constraint.domain.str() + '/' + constraint.id.str());
}

JsonWriter saved_allocation_json(const model::ResourceClaim& claim) {
  const auto result_json = [&](const model::AllocatedDevice& device) {
    JsonWriter json;
    json.add("request", device.request)
        .add("driver", device.driver)
        .add("pool", device.pool)
        .add("device", device.device);
    if (device.is_share) json.add("shareID", model::made_up_uid(claim));
    return json.add_unless_empty("adminAccess", device.admin_access)
        .add_unless_empty("consumedCapacity", resource_list_json(device.consumed_capacity));
  };
  JsonWriter json;
  json.add("devices", JsonWriter().add_list("results", claim.allocation->devices, result_json));
  const model::NodeSelection& nodes = claim.allocation->nodes;
  if (!nodes.node_name.empty()) {
    const model::NodeSelectorTerm only_there = {
        .match_fields = {{"metadata.name", model::Operator::In, {nodes.node_name}}}};
    return json.add("nodeSelector", node_selector_json({{only_there}}));
  }
  return nodes.selector ? json.add("nodeSelector", node_selector_json(*nodes.selector))
                        : json.add("nodeSelector", nullptr);
}

JsonWriter claim_user_json(const model::ClaimUser& user, const model::Symbol& ns) {
  const std::string_view resource = user.resource.view();
  const std::size_t dot = resource.find('.');
  JsonWriter json;
  json.add("resource", resource.substr(0, dot)).add("name", user.name);
  if (dot != std::string_view::npos)
    return json.add("apiGroup", resource.substr(dot + 1)).add("uid", user.uid);
  return json.add("uid", uid_or_made_up(model::Kind::Pod, ns, user.name, user.uid));
}

}  // namespace

void add_fields(JsonWriter& json, const model::ResourceClaim& claim) {
  if (!claim.json) {
    JsonWriter devices;
    devices.add_list("requests", claim.spec->requests, device_request_json);
    devices.add_list_unless_empty("constraints", claim.spec->constraints, device_constraint_json);
    json.add("spec", JsonWriter().add("devices", devices));
  }
  JsonWriter status;
  status.add("allocation", claim.allocation ? std::optional(saved_allocation_json(claim)) : std::nullopt);
  status.add_list("reservedFor", claim.reserved_for,
                  [&](const model::ClaimUser& user) { return claim_user_json(user, claim.ns); });
  json.add("status", status);
}

void add_own_metadata(JsonWriter& metadata, model::Labels& annotations, const model::ResourceClaim& claim) {
  if (claim.pod_claim_name == model::kExtendedResourcesClaim) {
    model::set(annotations, "resource.kubernetes.io/extended-resource-claim", "true");
  } else if (!claim.pod_claim_name.empty()) {
    model::set(annotations, "resource.kubernetes.io/pod-claim-name", claim.pod_claim_name);
  }
  if (claim.has_delete_protection) {
    metadata.key("finalizers").open_list().value("resource.kubernetes.io/delete-protection").close();
  }
}

// That of a new node is a copy with another node and pool.
void add_fields(JsonWriter& json, const model::ResourceSlice& slice) {
  json.add("spec", JsonWriter()
                       .add_unless_empty("nodeName", slice.nodes.node_name)
                       .add("pool", JsonWriter().add("name", slice.pool)));
}

void add_claim_status(JsonWriter& status, const model::PodClaimStatus* claims) {
  std::optional<JsonWriter> extended;
  status.key("resourceClaimStatuses");
  if (claims == nullptr) {
    status.value(nullptr);
  } else {
    status.open_list();
    for (const auto& [entry, claim] : claims->claim_names) {
      JsonWriter item;
      item.add_unless_empty("resourceClaimName", claim);
      if (entry == model::kExtendedResourcesClaim) {
        extended = item;
      } else {
        status.value(item.add("name", entry));
      }
    }
    status.close();
  }
  status.add("extendedResourceClaimStatus", extended);
}

}  // namespace stowage::kube::encode
