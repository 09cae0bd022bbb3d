#include "kube/extender/affinity_json.h"

namespace stowage::kube {
namespace {

constexpr std::string_view kRequiredTermsField = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view kPreferredTermsField = "preferredDuringSchedulingIgnoredDuringExecution";

JsonWriter requirement_json(const model::Requirement& requirement) {
  constexpr std::string_view kNames[] = {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};
  return JsonWriter()
      .add_unless_empty("key", requirement.key)
      .add_unless_empty("operator", kNames[static_cast<std::size_t>(requirement.op)])
      .add_list_unless_empty("values", requirement.values);
}

void add_selector_json(JsonWriter& parent, std::string_view key,
                       const std::optional<model::LabelSelector>& selector) {
  if (selector) parent.add(key, label_selector_json(*selector));
}

JsonWriter node_term_json(const model::NodeSelectorTerm& term) {
  return JsonWriter()
      .add_list_unless_empty("matchExpressions", term.match_expressions, requirement_json)
      .add_list_unless_empty("matchFields", term.match_fields, requirement_json);
}

JsonWriter pod_term_json(const model::PodAffinityTerm& term) {
  JsonWriter json;
  add_selector_json(json, "labelSelector", term.label_selector);
  add_selector_json(json, "namespaceSelector", term.namespace_selector);
  return json.add_list_unless_empty("namespaces", term.namespaces)
      .add_unless_empty("topologyKey", term.topology_key)
      .add_list_unless_empty("matchLabelKeys", term.match_label_keys)
      .add_list_unless_empty("mismatchLabelKeys", term.mismatch_label_keys);
}

}  // namespace

JsonWriter label_selector_json(const model::LabelSelector& selector) {
  return JsonWriter().add_list_unless_empty("matchExpressions", selector.requirements, requirement_json);
}

JsonWriter node_selector_json(const model::NodeSelector& selector) {
  return JsonWriter().add_list("nodeSelectorTerms", selector.terms, node_term_json);
}

JsonWriter node_affinity_json(const model::NodeAffinity& affinity) {
  JsonWriter json;
  if (affinity.required) {
    json.add_unless_empty(kRequiredTermsField, node_selector_json(*affinity.required));
  }
  return json.add_list_unless_empty(
      kPreferredTermsField, affinity.preferred, [](const model::PreferredSchedulingTerm& term) {
        return JsonWriter().add("weight", term.weight).add("preference", node_term_json(term.preference));
      });
}

JsonWriter pod_affinity_json(const model::PodAffinity& affinity) {
  return JsonWriter()
      .add_list_unless_empty(kRequiredTermsField, affinity.required, pod_term_json)
      .add_list_unless_empty(
          kPreferredTermsField, affinity.preferred, [](const model::PodAffinityTerm& term) {
            return JsonWriter().add("weight", term.weight).add("podAffinityTerm", pod_term_json(term));
          });
}

JsonWriter spread_constraint_json(const model::TopologySpreadConstraint& constraint) {
  JsonWriter json;
  json.add("maxSkew", constraint.max_skew)
      .add_unless_empty("topologyKey", constraint.topology_key)
      .add_unless_empty("whenUnsatisfiable", constraint.do_not_schedule ? "DoNotSchedule" : "ScheduleAnyway")
      .add_unless_empty("nodeAffinityPolicy", constraint.honor_node_affinity ? "" : "Ignore")
      .add_unless_empty("nodeTaintsPolicy", constraint.honor_node_taints ? "Honor" : "")
      .add_list_unless_empty("matchLabelKeys", constraint.match_label_keys);
  if (constraint.min_domains != 1) json.add("minDomains", constraint.min_domains);
  add_selector_json(json, "labelSelector", constraint.label_selector);
  return json;
}

}  // namespace stowage::kube
