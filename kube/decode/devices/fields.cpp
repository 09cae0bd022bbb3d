#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cel/selector.h"
#include "kube/decode/devices/parts.h"
#include "kube/decode/parts.h"

namespace stowage::kube::decode {
namespace {

bool is_c_identifier(std::string_view text) {
  return !text.empty() && !absl::ascii_isdigit(text[0]) &&
         std::all_of(text.begin(), text.end(), [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
}

bool is_unset(Value field) {
  return !field || (field.is_bool() && !field.boolean()) ||
         ((field.is_array() || field.is_object()) && field.size() == 0);
}

model::Symbol read_expression(DecodeContext& context, Value selector) {
  if (!context.is_manifest) return context.symbol(selector["cel"]["expression"]);
  const Value expression = selector.required("cel").required("expression");
  const cel::Selector compiled(expression.string(), {context.release().consumable_capacity});
  if (compiled.refusal())
    expression.fail("the API server would refuse this expression: " + *compiled.refusal());
  return context.symbol(expression);
}

}  // namespace

Value read_gated(DecodeContext& context, Value field, DeviceGate gate, const char*& needs_gate) {
  if (gate.is_on || is_unset(field)) return field;
  if (!context.is_manifest) {
    needs_gate = gate.name;
    return field;
  }
  context.warn_of_dropped_field(gate.name, field);
  return {};
}

bool is_current_device_manifest(const DecodeContext& context) {
  const std::string_view version = context.root["apiVersion"].string();
  return context.is_manifest && (version.ends_with("/v1") || version.ends_with("/v1beta2"));
}

Value with_at_most(const DecodeContext& context, std::size_t most, Value list) {
  if (context.is_manifest && list.size() > most)
    list.fail(fmt::format("may have at most {} items, not {}", most, list.size()));
  return list;
}

void require_distinct_names(const DecodeContext& context, Value list) {
  if (!context.is_manifest || list.size() < 2) return;
  std::set<std::string_view> names;
  for (const Value item : list.items()) {
    const Value name = item["name"];
    if (name && !names.insert(name.string()).second)
      name.fail(quote(name.string()) + " is in this list twice");
  }
}

std::vector<model::Symbol> read_device_selectors(DecodeContext& context, Value list) {
  constexpr std::size_t kMostSelectors = 32;
  return read_list(context, with_at_most(context, kMostSelectors, list), read_expression);
}

std::pair<model::Symbol, model::Symbol> split_attribute_name(DecodeContext& context, std::string_view name,
                                                             Value where) {
  constexpr std::size_t kLongestId = 32;
  const std::size_t slash = name.find('/');
  const std::string_view domain = slash == std::string_view::npos ? "" : name.substr(0, slash);
  const std::string_view id = name.substr(slash + 1);
  if (context.is_manifest && slash != std::string_view::npos)
    check_syntax(context, Syntax::dns_subdomain, absl::AsciiStrToLower(std::string(domain)), where);
  if (context.is_manifest && (!is_c_identifier(id) || id.size() > kLongestId))
    where.fail(quote(id) + " is not a valid name: use up to 32 letters, digits and '_', and no digit first");
  return {context.symbols.intern(domain), context.symbols.intern(id)};
}

model::NodeSelection read_node_selection(DecodeContext& context, Value selector) {
  const std::optional<model::NodeSelector> read = read_node_selector(context, selector);
  if (!read) return {};
  model::NodeSelector terms = read->well_formed();
  if (terms.terms.size() == 1 && terms.terms[0].match_expressions.empty() &&
      terms.terms[0].match_fields.size() == 1) {
    const model::Requirement& field = terms.terms[0].match_fields[0];
    if (field.key == "metadata.name" && field.op == model::Operator::In && !field.values[0].empty())
      return {.node_name = field.values[0]};
  }
  return {.selector = std::make_shared<const model::NodeSelector>(std::move(terms))};
}

}  // namespace stowage::kube::decode
