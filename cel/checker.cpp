#include "cel/checker.h"

#include <fmt/core.h>

#include <algorithm>

#include "cel/functions.h"
#include "cel/pattern.h"

namespace stowage::cel {
namespace {

class Checker {
 public:
  using Form = Expression::Form;

  Checker(std::string_view text, Dialect dialect) : text_(text), dialect_(dialect) {}

  std::size_t check_selector(Expression& root) {
    const Type type = check(root);
    // What is not modelled has no known type, and nor has much that is made from it.
    if (type.kind != Kind::boolean && type.kind != Kind::any && !(type.is_dynamic() && has_gaps_))
      throw Refused("it must evaluate to bool, not " + type.str());
    return slots_;
  }

 private:
  struct Variable {
    std::string name;
    Type type;
    std::size_t slot;
  };

  [[noreturn]] void refuse(const Expression& at, const std::string& problem) const {
    refuse_at(text_, at.offset, problem);
  }

  [[noreturn]] void refuse_types(const Expression& at, std::string_view name,
                                 std::span<const Type> types) const {
    std::string list;
    for (const Type& type : types) list += (list.empty() ? "" : ", ") + type.str();
    const bool has_quantity =
        std::any_of(types.begin(), types.end(), [](const Type& type) { return type.kind == Kind::quantity; });
    refuse(at,
           fmt::format("found no matching overload for '{}' applied to ({}){}", name, list,
                       has_quantity ? "; compare quantities as in .compareTo(quantity('1Gi')) >= 0" : ""));
  }

  Type check(Expression& node) {
    // clang-format off
    switch (node.form) {
      case Form::literal: return node.value.kind();
      case Form::variable: return check_variable(node);
      case Form::list: return list_of(check_items(node, 0, 1));
      case Form::map: return map_of(check_items(node, 0, 2), check_items(node, 1, 2));
      case Form::select: case Form::optional_select: return check_select(node);
      case Form::index: case Form::optional_index: return check_index(node);
      case Form::call: return node.name == "has" && node.operands.size() == 1 ? check_has(node) : check_call(node);
      case Form::method: return check_method(node);
      case Form::conditional: return check_conditional(node);
      case Form::conjunction: case Form::disjunction: return check_logic(node);
      default: return leave_out(node, node.name);
    }
    // clang-format on
  }

  // The expression stays valid, and has no answer only if an evaluation gets here.
  Type leave_out(Expression& node, std::string what) {
    node = {.form = Form::not_modelled, .name = std::move(what)};
    has_gaps_ = true;
    return Kind::unset;
  }

  const Variable* find_variable(const std::string& name) const {
    const auto at =
        std::find_if(scope_.rbegin(), scope_.rend(), [&](const Variable& it) { return it.name == name; });
    return at == scope_.rend() ? nullptr : &*at;
  }

  Type check_variable(Expression& node) {
    if (const Variable* variable = find_variable(node.name)) {
      node.slot = variable->slot;
      return variable->type;
    }
    if (is_other_global(node.name)) return leave_out(node, node.name);
    refuse(node, fmt::format("undeclared reference to '{}'", node.name));
  }

  Type check_items(Expression& node, std::size_t first, std::size_t stride) {
    Type common = Kind::unset;
    for (std::size_t i = first; i < node.operands.size(); i += stride) {
      const Type type = check(node.operands[i]);
      std::optional<Type> both = common_item_type(common, type);
      if (!both)
        refuse(node.operands[i], fmt::format("expected type '{}' but found '{}'", common.str(), type.str()));
      common = std::move(*both);
    }
    return common;
  }

  Type type_of_field(const Expression& node, const Type& owner) const {
    if (owner.is_dynamic()) return owner.kind == Kind::unset ? Kind::unset : Kind::dyn;
    if (owner.kind == Kind::map) return owner.parts[1];
    if (owner.kind != Kind::device)
      refuse(node, fmt::format("type '{}' does not support field selection", owner.str()));
    if (node.name == "driver") return Kind::string;
    if (node.name == "attributes") return map_of(Kind::string, map_of(Kind::string, Kind::any));
    if (node.name == "capacity") return map_of(Kind::string, map_of(Kind::string, Kind::quantity));
    if (node.name == "allowMultipleAllocations" && dialect_.has_consumable_capacity) return Kind::boolean;
    refuse(node, fmt::format("undefined field '{}'", node.name));
  }

  Type check_select(Expression& node) {
    const Type owner = check(node.operands[0]);
    node.value = node.name;
    if (owner.kind == Kind::optional) return optional_of(type_of_field(node, owner.parts[0]));
    Type field = type_of_field(node, owner);
    return node.form == Form::optional_select ? optional_of(std::move(field)) : field;
  }

  Type check_has(Expression& node) {
    if (node.operands[0].form != Form::select)
      refuse(node, "invalid argument to has(): it takes a field, as in has(a.b)");
    Expression select = std::move(node.operands[0]);
    check_select(select);
    node = std::move(select);
    node.form = Form::has;
    return Kind::boolean;
  }

  Type check_index(Expression& node) {
    const Type owner = check(node.operands[0]);
    const bool is_chained = owner.kind == Kind::optional;
    const std::vector<Type> types = {is_chained ? owner.parts[0] : owner, check(node.operands[1])};
    const Type item = Kind::first_parameter;
    const Type key = Kind::second_parameter;
    std::optional<Type> result =
        types[0].is_dynamic() ? Type(types[0].kind == Kind::unset ? Kind::unset : Kind::dyn)
        : types[0].kind == Kind::list
            ? apply_signature(std::vector<Type>{list_of(item), Kind::integer}, item, types)
            : apply_signature(std::vector<Type>{map_of(key, item), key}, item, types);
    if (!result) refuse_types(node, "_[_]", types);
    return is_chained || node.form == Form::optional_index ? optional_of(std::move(*result)) : *result;
  }

  std::vector<Type> check_operands(Expression& node) {
    std::vector<Type> types;
    types.reserve(node.operands.size());
    for (Expression& operand : node.operands) types.push_back(check(operand));
    return types;
  }

  Type check_conditional(Expression& node) {
    const std::vector<Type> types = check_operands(node);
    const Type branch = Kind::first_parameter;
    const std::optional<Type> result =
        apply_signature(std::vector<Type>{Kind::boolean, branch, branch}, branch, types);
    if (!result) refuse_types(node, node.name, types);
    return *result;
  }

  void require_boolean(Expression& node) {
    const Type type = check(node);
    if (type.kind != Kind::boolean && !type.is_dynamic())
      refuse(node, fmt::format("expected type 'bool' but found '{}'", type.str()));
  }

  Type check_logic(Expression& node) {
    for (Expression& operand : node.operands) require_boolean(operand);
    return Kind::boolean;
  }

  Type check_call(Expression& node) {
    node.function = Library::standard().find(node.name);
    if (node.function == nullptr) {
      if (is_other_function(node.name)) return leave_out(node, node.name + "()");
      refuse(node, fmt::format("undeclared reference to '{}'", node.name));
    }
    const std::vector<Type> types = check_operands(node);
    std::optional<Type> result;
    for (const Overload& overload : node.function->overloads) {
      if (overload.is_method != (node.form == Form::method)) continue;
      if (std::optional<Type> type = apply_signature(overload.parameters, overload.result, types))
        result = !result || *result == *type ? std::move(*type) : Kind::dyn;
    }
    if (!result) refuse_types(node, node.name, types);
    check_literal_arguments(node);
    return *result;
  }

  // cel-go compiles a literal pattern and converts a literal at once, so a fault in either is a refusal.
  void check_literal_arguments(Expression& node) {
    if (node.operands.empty() || node.operands.back().form != Form::literal) return;
    const Value last = node.operands.back().value;
    if (node.name == "matches" && last.kind() == Kind::string) {
      constexpr int kMostPatterns = 100;  // Each keeps its own memory.
      if (++patterns_ > kMostPatterns) throw NotModelled("has too many regular expressions");
      node.pattern = std::make_shared<const Pattern>(last.string());
      if (const std::optional<std::string> fault = node.pattern->fault())
        refuse(node.operands.back(), *fault);
    } else if (node.function->is_conversion) {
      Budget budget;
      Value converted = node.function->call({&last, 1}, budget);
      if (converted.is_error()) refuse(node, converted.error().text);
      node = {.value = std::move(converted), .offset = node.offset};
    }
  }

  Type check_method(Expression& node) {
    const Expression& receiver = node.operands[0];
    if (receiver.form == Form::variable) {  // It may be the first part of a function's name.
      const std::string name = receiver.name + '.' + node.name;
      if (name == "cel.bind" && node.operands.size() == 4) return check_bind(node);
      if (Library::standard().find(name) != nullptr) {
        node.form = Form::call;
        node.name = name;
        node.operands.erase(node.operands.begin());
        return check_call(node);
      }
      if (find_variable(receiver.name) == nullptr && is_other_global(receiver.name))
        return leave_out(node, name + "()");
    }
    if (const std::optional<Form> macro = find_macro(node.name)) {
      const std::size_t count = node.operands.size();
      if (count == 3 || (count == 4 && macro == Form::transform)) return check_macro(node, *macro);
      if (count == 4 && macro != Form::filter) return leave_out(node, node.name + "() with two variables");
    }
    return check_call(node);
  }

  static std::optional<Form> find_macro(const std::string& name) {
    if (name == "all") return Form::all;
    if (name == "exists") return Form::exists;
    if (name == "exists_one") return Form::exists_one;
    if (name == "filter") return Form::filter;
    if (name == "map") return Form::transform;
    return std::nullopt;
  }

  // Takes the variable's name out of the operands, and opens its scope.
  void declare(Expression& node, Type type) {
    const Expression& variable = node.operands[1];
    if (variable.form != Form::variable) refuse(variable, "the first argument must be a simple name");
    node.slot = slots_++;
    scope_.push_back({variable.name, std::move(type), node.slot});
    node.operands.erase(node.operands.begin() + 1);
  }

  Type check_bind(Expression& node) {
    node.form = Form::bind;
    declare(node, check(node.operands[2]));
    node.operands.erase(node.operands.begin());
    Type result = check(node.operands[1]);
    scope_.pop_back();
    return result;
  }

  Type check_macro(Expression& node, Form form) {
    node.form = form;
    const Type range = check(node.operands[0]);
    if (range.kind == Kind::any ||
        (range.kind != Kind::list && range.kind != Kind::map && !range.is_dynamic()))
      refuse(node, fmt::format("expression of type '{}' cannot be range of a comprehension", range.str()));
    const Type item = range.is_dynamic() ? Kind::dyn : range.parts[0];
    declare(node, item);
    if (form != Form::transform || node.operands.size() == 3) require_boolean(node.operands[1]);
    Type result = form == Form::transform ? list_of(check(node.operands.back()))
                  : form == Form::filter  ? list_of(item)
                                          : Kind::boolean;
    scope_.pop_back();
    return result;
  }

  std::string_view text_;
  Dialect dialect_;
  std::vector<Variable> scope_ = {{"device", Kind::device, 0}};
  std::size_t slots_ = 1;
  int patterns_ = 0;
  bool has_gaps_ = false;  // Some part is not modelled.
};

}  // namespace

std::size_t check(Expression& root, std::string_view text, Dialect dialect) {
  return Checker(text, dialect).check_selector(root);
}

}  // namespace stowage::cel
