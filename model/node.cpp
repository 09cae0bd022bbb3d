#include "model/node.h"

#include <algorithm>

namespace stowage::model {

std::optional<std::int64_t> parse_taint_number(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  if (text.starts_with('+') || (digits.starts_with('0') && text != "0")) return std::nullopt;
  return parse_integer(text);
}

bool Toleration::tolerates(const Taint& taint) const {
  if ((effect != TaintEffect::Any && effect != taint.effect) || (!key.empty() && key != taint.key))
    return false;
  if (comparison == Comparison::None) return exists || value == taint.value;
  const std::optional<std::int64_t> actual = parse_taint_number(taint.value.view());
  const std::optional<std::int64_t> bound = parse_taint_number(value.view());
  return actual && bound && (comparison == Comparison::Gt ? *actual > *bound : *actual < *bound);
}

bool tolerates(const std::vector<Toleration>& tolerations, const Taint& taint) {
  return std::any_of(tolerations.begin(), tolerations.end(),
                     [&](const Toleration& toleration) { return toleration.tolerates(taint); });
}

bool tolerates_hard_taints(const std::vector<Toleration>& tolerations, const std::vector<Taint>& taints) {
  return std::all_of(taints.begin(), taints.end(), [&](const Taint& taint) {
    return taint.effect == TaintEffect::PreferNoSchedule || tolerates(tolerations, taint);
  });
}

bool NodeSelectorTerm::is_well_formed() const {
  return std::all_of(match_expressions.begin(), match_expressions.end(),
                     [](const Requirement& expression) { return expression.is_well_formed(); }) &&
         std::all_of(match_fields.begin(), match_fields.end(), [](const Requirement& field) {
           return (field.op == Operator::In || field.op == Operator::NotIn) && field.values.size() == 1;
         });
}

bool NodeSelectorTerm::matches(const Node& node) const {
  if (match_expressions.empty() && match_fields.empty()) return false;
  return std::all_of(match_expressions.begin(), match_expressions.end(),
                     [&](const Requirement& expression) { return expression.matches(node.labels); }) &&
         std::all_of(match_fields.begin(), match_fields.end(), [&](const Requirement& field) {
           const bool equal =
               field.key == "metadata.name" ? field.values[0] == node.name : field.values[0].empty();
           return equal == (field.op == Operator::In);
         });
}

NodeSelector NodeSelector::well_formed() const {
  NodeSelector result = *this;
  std::erase_if(result.terms, [](const NodeSelectorTerm& term) { return !term.is_well_formed(); });
  return result;
}

bool NodeSelector::matches(const Node& node) const {
  return std::any_of(terms.begin(), terms.end(),
                     [&](const NodeSelectorTerm& term) { return term.matches(node); });
}

}  // namespace stowage::model
