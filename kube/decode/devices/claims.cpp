#include <algorithm>

#include "kube/decode/devices/parts.h"
#include "kube/decode/parts.h"

namespace stowage::kube::decode {
namespace {

constexpr std::size_t kMostRequests = 32;
constexpr std::size_t kMostSubRequests = 8;

DeviceGate capacity_gate(const DecodeContext& context) {
  return {context.release().consumable_capacity, "DRAConsumableCapacity"};
}

model::DeviceSubRequest read_alternative(DecodeContext& context, Value fields,
                                         model::ResourceClaimSpec& spec) {
  model::DeviceSubRequest request;
  request.class_name = read_required_name(context, Syntax::dns_subdomain, fields, "deviceClassName");
  request.selectors = read_device_selectors(context, fields["selectors"]);
  request.wants_all = read_enum(fields["allocationMode"], {"ExactCount", "All"}, 0) == 1;
  const Value count = fields["count"];
  if (count.integer() < 0) count.fail("must be above 0");
  if (request.wants_all && count.integer() != 0) count.fail("must not be given with allocationMode All");
  request.count = std::max<std::int64_t>(count.integer(), 1);
  // A toleration matters only on a tainted device, which says for itself that it needs the gate.
  const char* unneeded = nullptr;
  const DeviceGate taints{context.release().device_taints, "DRADeviceTaints"};
  request.tolerations =
      read_tolerations(context, read_gated(context, fields["tolerations"], taints, unneeded));
  request.capacity = read_resource_list(
      context, read_gated(context, fields["capacity"], capacity_gate(context), spec.needs_gate)["requests"]);
  return request;
}

model::DeviceRequest read_device_request(DecodeContext& context, Value item, model::ResourceClaimSpec& spec) {
  model::DeviceRequest request{.name = read_required_name(context, Syntax::dns_label, item, "name")};
  const Value exactly = item["exactly"];
  const Value list = with_at_most(context, kMostSubRequests, item["firstAvailable"]);
  if (is_current_device_manifest(context) && static_cast<bool>(exactly) == (list.size() > 0)) {
    item.fail(item["deviceClassName"] ? "must have its fields under `exactly`; only v1beta1 has them here"
                                      : "must have exactly one of exactly and firstAvailable");
  }
  for (const char* field : {"deviceClassName", "selectors", "allocationMode", "count", "adminAccess",
                            "tolerations", "capacity"}) {
    if (context.is_manifest && exactly && item[field]) item[field].fail("belongs under `exactly`");
  }
  require_distinct_names(context, list);
  request.alternatives = read_list(context, list, [&](DecodeContext&, Value fields) {
    model::DeviceSubRequest alternative = read_alternative(context, fields, spec);
    alternative.name = read_required_name(context, Syntax::dns_label, fields, "name");
    alternative.result_name = context.symbols.intern(request.name.str() + '/' + alternative.name.str());
    return alternative;
  });
  request.is_first_available = !request.alternatives.empty();
  if (request.is_first_available) return request;
  const Value fields = exactly ? exactly : item;
  model::DeviceSubRequest& only = request.alternatives.emplace_back(read_alternative(context, fields, spec));
  only.name = only.result_name = request.name;
  only.admin_access = fields["adminAccess"].boolean();
  return request;
}

std::vector<model::Symbol> read_request_names(DecodeContext& context, Value list,
                                              const model::ResourceClaimSpec& spec) {
  return read_list(context, list, [&](DecodeContext&, Value item) {
    model::Symbol name = context.symbol(item);
    const auto has_that_name = [&](const model::DeviceRequest& request) {
      return request.name == name ||
             std::any_of(request.alternatives.begin(), request.alternatives.end(),
                         [&](const model::DeviceSubRequest& it) { return it.result_name == name; });
    };
    if (context.is_manifest && std::none_of(spec.requests.begin(), spec.requests.end(), has_that_name))
      item.fail(quote(name.view()) + " is neither a request of this claim nor <request>/<subrequest>");
    return name;
  });
}

model::DeviceConstraint read_device_constraint(DecodeContext& context, Value item,
                                               model::ResourceClaimSpec& spec) {
  using Rule = model::DeviceConstraint::Rule;
  const Value match = item["matchAttribute"];
  if (context.is_manifest && static_cast<bool>(match) == static_cast<bool>(item["distinctAttribute"]))
    item.fail("must have exactly one of matchAttribute and distinctAttribute");
  const Value name =
      match ? match : read_gated(context, item["distinctAttribute"], capacity_gate(context), spec.needs_gate);
  model::DeviceConstraint constraint{.requests = read_request_names(context, item["requests"], spec)};
  if (!name) return constraint;
  constraint.rule = match ? Rule::MatchAttribute : Rule::DistinctAttribute;
  std::tie(constraint.domain, constraint.id) = split_attribute_name(context, name.string(), name);
  if (context.is_manifest && constraint.domain.empty())
    name.fail("must have a domain, as in gpu.example.com/model");
  return constraint;
}

model::ResourceClaimSpecRef read_resource_claim_spec(DecodeContext& context, Value fields) {
  auto spec = std::make_shared<model::ResourceClaimSpec>();
  const Value devices = fields["devices"];
  const Value requests = with_at_most(context, kMostRequests, devices["requests"]);
  require_distinct_names(context, requests);
  spec->requests = read_list(context, requests, [&](DecodeContext&, Value item) {
    return read_device_request(context, item, *spec);
  });
  spec->constraints =
      read_list(context, with_at_most(context, kMostRequests, devices["constraints"]),
                [&](DecodeContext&, Value item) { return read_device_constraint(context, item, *spec); });
  spec->config = read_list(context, devices["config"], [&](DecodeContext&, Value item) {
    return model::DeviceClaimConfig{read_request_names(context, item["requests"], *spec),
                                    model::Symbol(item["opaque"].json())};
  });
  return spec;
}

model::AllocatedDevice read_allocated_device(DecodeContext& context, Value item) {
  return {.request = context.symbol(item["request"]),
          .driver = context.symbol(item.required("driver")),
          .pool = context.symbol(item.required("pool")),
          .device = context.symbol(item.required("device")),
          .admin_access = item["adminAccess"].boolean(),
          .is_share = static_cast<bool>(item["shareID"]),
          .consumed_capacity = read_resource_list(context, item["consumedCapacity"])};
}

model::ClaimUser read_claim_user(DecodeContext& context, Value item) {
  std::string resource(item["resource"].string("pods"));
  if (const std::string_view group = item["apiGroup"].string(); !group.empty())
    resource.append(".").append(group);
  return {model::Symbol(item["name"].string()), model::Symbol(item["uid"].string()),
          context.symbols.intern(resource)};
}

}  // namespace

void read_object(DecodeContext& context, Value object, model::ResourceClaim& claim) {
  claim.spec = read_resource_claim_spec(context, object["spec"]);
  const Value annotations = object["metadata"]["annotations"];
  claim.pod_claim_name = annotations["resource.kubernetes.io/extended-resource-claim"].string() == "true"
                             ? model::kExtendedResourcesClaim
                             : context.symbol(annotations["resource.kubernetes.io/pod-claim-name"]);
  for (const Value finalizer : object["metadata"]["finalizers"].items())
    claim.has_delete_protection |= finalizer.string() == "resource.kubernetes.io/delete-protection";

  const Value status = object["status"];
  claim.reserved_for = read_list(context, status["reservedFor"], read_claim_user);
  if (const Value allocation = status["allocation"]) {
    claim.allocation = {read_list(context, allocation["devices"]["results"], read_allocated_device),
                        read_node_selection(context, allocation["nodeSelector"])};
  }
}

void read_object(DecodeContext& context, Value object, model::ResourceClaimTemplate& claim_template) {
  claim_template.spec = read_resource_claim_spec(context, object["spec"]["spec"]);
}

std::vector<model::PodResourceClaim> read_pod_resource_claims(DecodeContext& context, Value list) {
  require_distinct_names(context, list);
  return read_list(context, list, [&](DecodeContext&, Value item) {
    model::PodResourceClaim entry{
        read_required_name(context, Syntax::dns_label, item, "name"),
        read_name(context, Syntax::dns_subdomain, item["resourceClaimName"]),
        read_name(context, Syntax::dns_subdomain, item["resourceClaimTemplateName"])};
    if (context.is_manifest && entry.claim_name.empty() == entry.template_name.empty())
      item.fail("must have exactly one of resourceClaimName and resourceClaimTemplateName");
    return entry;
  });
}

std::shared_ptr<const model::PodClaimStatus> read_pod_claim_status(DecodeContext& context, Value status) {
  auto read = std::make_shared<model::PodClaimStatus>();
  for (const Value item : status["resourceClaimStatuses"].items())
    model::set(read->claim_names, context.symbol(item["name"]),
               model::Symbol(item["resourceClaimName"].string()));
  if (const Value extended = status["extendedResourceClaimStatus"])
    model::set(read->claim_names, model::kExtendedResourcesClaim,
               model::Symbol(extended["resourceClaimName"].string()));
  return read;
}

}  // namespace stowage::kube::decode
