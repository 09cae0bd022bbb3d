#include <algorithm>
#include <array>
#include <limits>
#include <set>

#include "kube/decode/parts.h"

namespace stowage::kube::decode {
namespace {

using model::Operator;

constexpr std::string_view kRequiredTerms = "requiredDuringSchedulingIgnoredDuringExecution";
constexpr std::string_view kPreferredTerms = "preferredDuringSchedulingIgnoredDuringExecution";
constexpr std::array<std::string_view, 6> kOperators = {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};

// `last` is the last valid operator in the enum's order: only node selectors have Gt and Lt.
model::Requirement read_requirement_up_to(DecodeContext& context, Value value, std::string_view key_field,
                                          Operator last) {
  model::Requirement requirement;
  requirement.key = read_required_name(context, Syntax::qualified_name, value, key_field);
  requirement.op = static_cast<Operator>(read_choice(
      value.required("operator"), std::span(kOperators).first(static_cast<std::size_t>(last) + 1)));
  requirement.values = read_symbols(context, value["values"]);
  if (!context.is_manifest) return requirement;

  const std::size_t count = requirement.values.size();
  const auto expect = [&](bool holds, const char* rule) {
    if (holds) return;
    value.fail_at("values", rule + (" with the operator " + std::string(value["operator"].string())));
  };
  if (requirement.op == Operator::In || requirement.op == Operator::NotIn) {
    expect(count > 0, "must have a value");
  } else if (requirement.op == Operator::Gt || requirement.op == Operator::Lt) {
    expect(count == 1, "must have exactly one value");
  } else {
    expect(count == 0, "must be empty");
  }
  return requirement;
}

bool has_selector_operator(Value requirement) {
  const auto* end = kOperators.begin() + static_cast<std::size_t>(Operator::DoesNotExist) + 1;
  return std::find(kOperators.begin(), end, requirement["operator"].string()) != end;
}

model::Requirement read_node_requirement(DecodeContext& context, Value value) {
  return read_requirement_up_to(context, value, "key", Operator::Lt);
}

model::Requirement read_field_requirement(DecodeContext& context, Value value) {
  model::Requirement requirement = read_requirement_up_to(context, value, "key", Operator::NotIn);
  if (!context.is_manifest) return requirement;
  if (requirement.key != "metadata.name")
    value["key"].fail("must be metadata.name; labels go in matchExpressions");
  if (requirement.values.size() != 1) value["values"].fail("must have exactly one value");
  return requirement;
}

model::NodeSelectorTerm read_node_term(DecodeContext& context, Value value) {
  return {.match_expressions = read_list(context, value["matchExpressions"], read_node_requirement),
          .match_fields = read_list(context, value["matchFields"], read_field_requirement)};
}

std::int32_t read_weight(Value term) { return read_in_range(term.required("weight"), 1, 100); }

model::PreferredSchedulingTerm read_preferred_node_term(DecodeContext& context, Value value) {
  return {.weight = read_weight(value), .preference = read_node_term(context, value["preference"])};
}

model::NodeAffinity read_node_affinity(DecodeContext& context, Value value) {
  return {.required = read_node_selector(context, value[kRequiredTerms]),
          .preferred = read_list(context, value[kPreferredTerms], read_preferred_node_term)};
}

model::Symbol read_label_key(DecodeContext& context, Value value) {
  check_syntax(context, Syntax::qualified_name, value.string(), value);
  return context.symbol(value);
}

model::PodAffinityTerm read_pod_term(DecodeContext& context, Value value) {
  return {.label_selector = read_label_selector(context, value["labelSelector"]),
          .namespaces = read_symbols(context, value["namespaces"]),
          .namespace_selector = read_label_selector(context, value["namespaceSelector"]),
          .topology_key = read_required_name(context, Syntax::qualified_name, value, "topologyKey"),
          .match_label_keys = read_list(context, value["matchLabelKeys"], read_label_key),
          .mismatch_label_keys = read_list(context, value["mismatchLabelKeys"], read_label_key)};
}

model::PodAffinityTerm read_preferred_pod_term(DecodeContext& context, Value value) {
  model::PodAffinityTerm term = read_pod_term(context, value.required("podAffinityTerm"));
  term.weight = read_weight(value);
  return term;
}

model::PodAffinity read_pod_affinity(DecodeContext& context, Value value) {
  return {.required = read_list(context, value[kRequiredTerms], read_pod_term),
          .preferred = read_list(context, value[kPreferredTerms], read_preferred_pod_term)};
}

model::TopologySpreadConstraint read_spread_constraint(DecodeContext& context, Value value) {
  constexpr std::int32_t kMost = std::numeric_limits<std::int32_t>::max();
  constexpr std::array<std::string_view, 2> kActions = {"DoNotSchedule", "ScheduleAnyway"};
  model::TopologySpreadConstraint constraint{
      .topology_key = context.symbol(value.required("topologyKey")),
      .max_skew = read_in_range(value.required("maxSkew"), 1, kMost),
      .do_not_schedule = read_choice(value.required("whenUnsatisfiable"), kActions) == 0,
      .honor_node_affinity = read_enum(value["nodeAffinityPolicy"], {"Ignore", "Honor"}, true),
      .honor_node_taints = read_enum(value["nodeTaintsPolicy"], {"Ignore", "Honor"}, false),
      .label_selector = read_label_selector(context, value["labelSelector"]),
      .match_label_keys = read_list(context, value["matchLabelKeys"], read_label_key)};
  if (constraint.topology_key.empty()) value.fail_at("topologyKey", "is required");
  if (const Value min_domains = value["minDomains"]) {
    constraint.min_domains = read_in_range(min_domains, 1, kMost);
    if (context.is_manifest && !constraint.do_not_schedule) min_domains.fail("goes only with DoNotSchedule");
  }
  return constraint;
}

}  // namespace

model::Requirement read_requirement(DecodeContext& context, Value value, std::string_view key_field) {
  model::Requirement requirement = read_requirement_up_to(context, value, key_field, Operator::DoesNotExist);
  if (context.is_manifest && key_field == "key") {
    for (const Value item : value["values"].items())
      check_syntax(context, Syntax::label_value, item.string(), item);
  }
  return requirement;
}

std::optional<model::LabelSelector> read_label_selector(DecodeContext& context, Value value) {
  if (!value) return std::nullopt;
  model::LabelSelector selector = model::LabelSelector::from_map(read_labels(context, value["matchLabels"]));
  for (const Value item : value["matchExpressions"].items()) {
    if (!context.is_manifest && !has_selector_operator(item)) {
      // Older API servers stored the selectors of spread constraints unchecked.
      context.warn("selector operator", item,
                   "this has no operator that a label selector takes, so it matches nothing");
      selector.requirements.emplace_back();
    } else if (item) {
      selector.requirements.push_back(read_requirement(context, item, "key"));
    } else {
      warn_of_refused_null(context, item);
    }
  }
  return selector;
}

std::optional<model::NodeSelector> read_node_selector(DecodeContext& context, Value value) {
  if (!value) return std::nullopt;
  model::NodeSelector selector{.terms =
                                   read_list_with_nulls(context, value["nodeSelectorTerms"], read_node_term)};
  if (context.is_manifest && selector.terms.empty()) value.fail_at("nodeSelectorTerms", "is required");
  return selector;
}

std::shared_ptr<const model::Affinity> read_affinity(DecodeContext& context, Value value) {
  model::Affinity affinity{.node = read_node_affinity(context, value["nodeAffinity"]),
                           .pod = read_pod_affinity(context, value["podAffinity"]),
                           .pod_anti = read_pod_affinity(context, value["podAntiAffinity"])};
  if (affinity == model::Affinity{}) return nullptr;
  return std::make_shared<const model::Affinity>(std::move(affinity));
}

std::vector<model::TopologySpreadConstraint> read_spread_constraints(DecodeContext& context, Value value) {
  std::vector<model::TopologySpreadConstraint> constraints =
      read_list(context, value, read_spread_constraint);
  if (!context.is_manifest || constraints.size() < 2) return constraints;
  std::set<std::pair<std::string_view, bool>> seen;
  for (const model::TopologySpreadConstraint& constraint : constraints) {
    if (seen.emplace(constraint.topology_key.view(), constraint.do_not_schedule).second) continue;
    value.fail("two constraints have the topologyKey " + quote(constraint.topology_key.view()) +
               " and the same whenUnsatisfiable");
  }
  return constraints;
}

}  // namespace stowage::kube::decode

namespace stowage::kube {

std::optional<model::LabelSelector> decode_label_selector(Value value) {
  decode::DecodeContext context;
  return decode::read_label_selector(context, value);
}

model::NodeAffinity decode_node_affinity(Value value) {
  decode::DecodeContext context;
  return decode::read_node_affinity(context, value);
}

model::TopologySpreadConstraint decode_spread_constraint(Value value) {
  decode::DecodeContext context;
  return decode::read_spread_constraint(context, value);
}

}  // namespace stowage::kube
