#include "kube/extender/affinity_json.h"

namespace stowage::kube {
namespace {

constexpr std::string_view kRequiredTermsField = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view kPreferredTermsField = "preferredDuringSchedulingIgnoredDuringExecution";

std::string symbol_json(const model::Symbol& symbol) { return json_string(symbol.view()); }

std::string requirement_json(const model::Requirement& requirement) {
  constexpr std::string_view kNames[] = {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};
  return JsonObject()
      .string("key", requirement.key.view())
      .string("operator", kNames[static_cast<std::size_t>(requirement.op)])
      .list("values", requirement.values, symbol_json)
      .json();
}

void add_selector_json(JsonObject& parent, std::string_view key,
                       const std::optional<model::LabelSelector>& selector) {
  if (!selector) return;
  parent.raw(key, JsonObject().list("matchExpressions", selector->requirements, requirement_json).json());
}

std::string node_term_json(const model::NodeSelectorTerm& term) {
  return JsonObject()
      .list("matchExpressions", term.match_expressions, requirement_json)
      .list("matchFields", term.match_fields, requirement_json)
      .json();
}

std::string pod_term_json(const model::PodAffinityTerm& term) {
  JsonObject json;
  add_selector_json(json, "labelSelector", term.label_selector);
  add_selector_json(json, "namespaceSelector", term.namespace_selector);
  return json.list("namespaces", term.namespaces, symbol_json)
      .string("topologyKey", term.topology_key.view())
      .list("matchLabelKeys", term.match_label_keys, symbol_json)
      .list("mismatchLabelKeys", term.mismatch_label_keys, symbol_json)
      .json();
}

}  // namespace

JsonObject node_affinity_json(const model::NodeAffinity& affinity) {
  JsonObject json;
  if (affinity.required) {
    json.object(kRequiredTermsField,
                JsonObject().raw("nodeSelectorTerms", json_list(affinity.required->terms, node_term_json)));
  }
  return json.list(kPreferredTermsField, affinity.preferred, [](const model::PreferredSchedulingTerm& term) {
    return JsonObject()
        .number("weight", term.weight)
        .raw("preference", node_term_json(term.preference))
        .json();
  });
}

JsonObject pod_affinity_json(const model::PodAffinity& affinity) {
  return JsonObject()
      .list(kRequiredTermsField, affinity.required, pod_term_json)
      .list(kPreferredTermsField, affinity.preferred, [](const model::PodAffinityTerm& term) {
        return JsonObject().number("weight", term.weight).raw("podAffinityTerm", pod_term_json(term)).json();
      });
}

std::string spread_constraint_json(const model::TopologySpreadConstraint& constraint) {
  JsonObject json;
  json.number("maxSkew", constraint.max_skew)
      .string("topologyKey", constraint.topology_key.view())
      .string("whenUnsatisfiable", constraint.do_not_schedule ? "DoNotSchedule" : "ScheduleAnyway")
      .string("nodeAffinityPolicy", constraint.honor_node_affinity ? "" : "Ignore")
      .string("nodeTaintsPolicy", constraint.honor_node_taints ? "Honor" : "")
      .list("matchLabelKeys", constraint.match_label_keys, symbol_json);
  if (constraint.min_domains != 1) json.number("minDomains", constraint.min_domains);
  add_selector_json(json, "labelSelector", constraint.label_selector);
  return json.json();
}

}  // namespace stowage::kube
