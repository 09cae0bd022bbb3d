#include <array>

#include "kube/decode/parts.h"

namespace stowage::kube::decode {
namespace {

constexpr std::array<std::string_view, 7> kQuotaScopes = {"Terminating",          "NotTerminating",
                                                          "BestEffort",           "NotBestEffort",
                                                          "PriorityClass",        "CrossNamespacePodAffinity",
                                                          "VolumeAttributesClass"};

model::LimitRange::Item read_limit(DecodeContext& context, Value item) {
  constexpr std::array<std::string_view, 3> kTypes = {"Container", "Pod", "PersistentVolumeClaim"};
  const Value type = item.required("type");
  if (type.string().find('/') == std::string_view::npos) read_choice(type, kTypes);
  return {.type = context.symbol(type),
          .min = read_resource_list(context, item["min"], Sign::any),
          .max = read_resource_list(context, item["max"], Sign::any),
          .default_limit = read_resource_list(context, item["default"], Sign::any),
          .default_request = read_resource_list(context, item["defaultRequest"], Sign::any),
          .max_limit_request_ratio = read_resource_list(context, item["maxLimitRequestRatio"], Sign::any)};
}

}  // namespace

void read_object(DecodeContext& /*context*/, Value /*object*/, model::Namespace& ns) {
  model::set(ns.labels, "kubernetes.io/metadata.name", ns.name);
}

void read_object(DecodeContext& context, Value object, model::PodDisruptionBudget& budget) {
  const Value status = object["status"];
  const Value spec = object["spec"];
  budget.selector = read_label_selector(context, spec["selector"]);
  budget.min_available = read_int_or_percent(spec["minAvailable"]);
  budget.max_unavailable = read_int_or_percent(spec["maxUnavailable"]);
  if (budget.min_available && budget.max_unavailable)
    spec["maxUnavailable"].fail("cannot be set beside minAvailable");
  budget.always_evicts_unhealthy =
      read_enum(spec["unhealthyPodEvictionPolicy"], {"IfHealthyBudget", "AlwaysAllow"}, false);

  const Value observed = status["observedGeneration"];
  const bool is_stale = observed && observed.integer() < object["metadata"]["generation"].integer();
  if (const auto healthy = read_count(status["currentHealthy"]); healthy && !is_stale) {
    budget.counts = {.current_healthy = *healthy,
                     .desired_healthy = read_count(status["desiredHealthy"]).value_or(0),
                     .expected_pods = read_count(status["expectedPods"])};
  }
  budget.disruptions_allowed = read_count(status["disruptionsAllowed"]).value_or(0);
  for (const Member pod : status["disruptedPods"].members()) budget.disrupted_pods.emplace_back(pod.key);
}

void read_object(DecodeContext& context, Value object, model::PriorityClass& priority_class) {
  constexpr std::int32_t kHighestForUsers = 1'000'000'000;
  priority_class.value = object["value"].int32();
  if (context.is_manifest && priority_class.value > kHighestForUsers &&
      !priority_class.name.view().starts_with("system-")) {
    object["value"].fail("must be at most 1000000000");
  }
  priority_class.global_default = object["globalDefault"].boolean();
  priority_class.preemption_policy =
      read_preemption_policy(object["preemptionPolicy"], model::PreemptionPolicy::PreemptLowerPriority);
}

void read_object(DecodeContext& context, Value object, model::RuntimeClass& runtime_class) {
  runtime_class.overhead = read_resource_list(context, object["overhead"]["podFixed"]);
  runtime_class.node_selector = read_labels(context, object["scheduling"]["nodeSelector"]);
  runtime_class.tolerations = read_tolerations(context, object["scheduling"]["tolerations"]);
}

void read_object(DecodeContext& context, Value object, model::LimitRange& range) {
  range.limits = read_list(context, object["spec"]["limits"], read_limit);
}

void read_object(DecodeContext& context, Value object, model::ResourceQuota& quota) {
  const Value spec = object["spec"];
  quota.hard = read_resource_list(context, spec["hard"]);
  quota.used = read_resource_list(context, object["status"]["used"]);
  for (const Value scope : spec["scopes"].items()) {
    if (!scope) continue;
    if (context.is_manifest) read_choice(scope, kQuotaScopes);
    quota.scopes.push_back({.key = context.symbol(scope), .op = model::Operator::Exists});
  }
  for (const Value expression : spec["scopeSelector"]["matchExpressions"].items()) {
    if (!expression) continue;
    if (context.is_manifest) read_choice(expression.required("scopeName"), kQuotaScopes);
    quota.scopes.push_back(read_requirement(context, expression, "scopeName"));
  }
}

}  // namespace stowage::kube::decode
