#include <algorithm>
#include <array>

#include "controllers/kinds/expression.h"

namespace stowage::controllers {
namespace {

using Names = std::vector<std::string>;

constexpr std::array<std::string_view, 4> kDirectives = {"$for", "$let", "$if", "$value"};

// A list inside a list gives its items, which is how `$for` and `$(spec.sidecars)` add several.
void splice(Data::List& items, const Data& value) {
  if (value.is_list()) {
    items.insert(items.end(), value.items().begin(), value.items().end());
  } else {
    items.push_back(value);
  }
}

Data evaluate_with(const Data& variable, const Expression& body, Scope& scope) {
  scope.variables.push_back(variable);
  Data result = body(scope);
  scope.variables.pop_back();
  return result;
}

Expression compile_list(kube::Value list, const Names& names) {
  std::vector<Expression> items;
  for (const kube::Value item : list.items()) items.push_back(compile_structure(item, names));
  return [items = std::move(items)](Scope& scope) {
    Data::List values;
    for (const Expression& item : items) splice(values, item(scope));
    return Data(std::move(values));
  };
}

Expression compile_members(kube::Value map, const Names& names) {
  std::vector<std::pair<Expression, Expression>> members;
  for (const auto& [key, value] : map.distinct_members()) {
    if (std::ranges::find(kDirectives, key) != kDirectives.end()) continue;
    if (key.starts_with('$') && !key.starts_with("$("))
      value.fail("is not one of $for, $let, $if and $value");
    if (map["$value"]) value.fail("cannot stand beside $value");
    members.emplace_back(compile_text(key, names, value), compile_structure(value, names));
  }
  if (const kube::Value value = map["$value"]) return compile_structure(value, names);
  return [members = std::move(members)](Scope& scope) {
    Data::Map values;
    for (const auto& [key, value] : members) values.emplace_back(key(scope).text(), value(scope));
    return Data(std::move(values));
  };
}

Expression compile_condition(kube::Value map, const Names& names) {
  Expression body = compile_members(map, names);
  if (!map["$if"]) return body;
  return [condition = compile_structure(map["$if"], names), body = std::move(body)](Scope& scope) {
    return condition(scope).is_true() ? body(scope) : Data();
  };
}

Expression with_variable(Expression value, Expression body) {
  return [value = std::move(value), body = std::move(body)](Scope& scope) {
    return evaluate_with(value(scope), body, scope);
  };
}

Expression repeat(Expression list, Expression body) {
  return [list = std::move(list), body = std::move(body)](Scope& scope) {
    const Data all = list(scope);
    Data::List values;
    for (const Data& item : all.items()) {
      if (++scope.repetitions > kMostRepetitions) throw ShapeError("it has over 20,000 parts");
      splice(values, evaluate_with(item, body, scope));
    }
    return Data(std::move(values));
  };
}

// Each variable of `$for`, and then of `$let`, can use those before it.
Expression compile_map(kube::Value map, Names names) {
  constexpr std::size_t kMostNames = 200;  // Each is one level of recursion.
  std::vector<std::pair<Expression, decltype(&repeat)>> variables;
  for (const std::string_view directive : {"$for", "$let"}) {
    for (const auto [name, value] : map[directive].members()) {
      variables.emplace_back(compile_structure(value, names), directive == "$for" ? repeat : with_variable);
      names.emplace_back(name);
      if (names.size() > kMostNames) value.fail("is past the limit of 200 variables");
    }
  }
  Expression body = compile_condition(map, names);
  for (; !variables.empty(); variables.pop_back()) {
    auto& [value, wrap] = variables.back();
    body = wrap(std::move(value), std::move(body));
  }
  return body;
}

}  // namespace

Expression compile_structure(kube::Value structure, std::vector<std::string> names) {
  if (structure.is_object()) return compile_map(structure, std::move(names));
  if (structure.is_array()) return compile_list(structure, names);
  if (structure.is_string()) return compile_text(structure.string(), names, structure);
  return [value = Data(structure)](Scope&) { return value; };
}

}  // namespace stowage::controllers
