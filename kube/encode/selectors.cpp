#include "kube/encode/parts.h"

namespace stowage::kube::encode {
namespace {

JsonWriter expression_json(const model::Requirement& requirement) {
  constexpr std::string_view kNames[] = {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};
  return JsonWriter()
      .add("key", requirement.key)
      .add("operator", kNames[static_cast<std::size_t>(requirement.op)])
      .add_list_unless_empty("values", requirement.values);
}

}  // namespace

JsonWriter label_selector_json(const model::LabelSelector& selector) {
  return JsonWriter().add_list_unless_empty("matchExpressions", selector.requirements, expression_json);
}

JsonWriter node_terms_json(const model::NodeSelector& selector) {
  return JsonWriter().add_list("nodeSelectorTerms", selector.terms, [](const model::NodeSelectorTerm& term) {
    return JsonWriter()
        .add_list_unless_empty("matchExpressions", term.match_expressions, expression_json)
        .add_list_unless_empty("matchFields", term.match_fields, expression_json);
  });
}

}  // namespace stowage::kube::encode
