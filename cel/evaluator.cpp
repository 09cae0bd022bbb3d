#include "cel/evaluator.h"

#include <fmt/core.h>

#include "cel/functions.h"
#include "cel/pattern.h"

namespace stowage::cel {
namespace {

// The position that a value of any numeric type names in a list, or an error.
Value to_position(const Value& key) {
  if (!key.is_number()) return Error{fmt::format("unsupported index type '{}' in list", name_of(key.kind()))};
  if (key.kind() == Kind::integer) return key;
  Budget budget;
  Value whole = Library::standard().find("int")->call({&key, 1}, budget);
  if (whole.is_error() || compare_numbers(whole, key) != 0)
    return Error{fmt::format("unsupported index value {} in list", to_text(key))};
  return whole;
}

// What `owner` holds under `key`; nothing if it has no such entry.
std::optional<Value> look_up(const Value& owner, const Value& key, Budget& budget) {
  if (key.kind() < Kind::boolean || key.kind() > Kind::string)
    throw NotModelled("uses a " + name_of(key.kind()) + " as an index");
  if (owner.kind() == Kind::map) {
    if (const Value* found = owner.map().find(key, budget)) return *found;
    if (owner.map().has_every_domain) return Map{};
  } else if (owner.kind() == Kind::list) {
    const Value position = to_position(key);
    if (position.is_error()) return position;
    if (position.integer() >= 0 && position.integer() < std::ssize(owner.list()))
      return owner.list()[position.integer()];
  }
  return std::nullopt;
}

class Evaluator {
 public:
  using Form = Expression::Form;

  Evaluator(std::size_t variable_count, Value device) : variables_(variable_count) {
    variables_[0].value = std::move(device);
  }

  Value evaluate(const Expression& node) {
    // A variable of cel.bind is evaluated where it is first used, so this can exceed the height of the tree.
    if (++depth_ > 2 * kDeepestTree) throw NotModelled("is nested too deeply");
    budget_.spend_steps(1);
    Value value = dispatch(node);
    --depth_;
    return value;
  }

 private:
  struct Variable {
    Value value;
    const Expression* pending = nullptr;  // Its value is still to be worked out from this.
  };

  Value dispatch(const Expression& node) {
    // clang-format off
    switch (node.form) {
      case Form::literal: return node.value;
      case Form::variable: return read(variables_[node.slot]);
      case Form::list: return make_list(node);
      case Form::map: return make_map(node);
      case Form::select: case Form::optional_select: case Form::index: case Form::optional_index: case Form::has:
        return qualify(node);
      case Form::call: case Form::method: return call(node);
      case Form::conditional: return choose(node);
      case Form::conjunction: case Form::disjunction:
        return first_that_is(node.form == Form::disjunction, node.operands,
                             [&](const Expression& operand) { return evaluate(operand); });
      case Form::bind:
        variables_[node.slot].pending = &node.operands[0];
        return evaluate(node.operands[1]);
      case Form::all: case Form::exists: case Form::exists_one: case Form::filter: case Form::transform:
        return run_macro(node);
      case Form::not_modelled: break;
    }
    // clang-format on
    throw NotModelled("uses " + node.name);
  }

  Value read(Variable& variable) {
    if (variable.pending == nullptr) return variable.value;
    Value value = evaluate(*std::exchange(variable.pending, nullptr));
    // cel-go swaps an empty map for one of its own, which does not have every domain.
    if (value.kind() == Kind::map && value.map().entries.empty()) value = Map{};
    return variable.value = value;
  }

  Value made(Value value) {
    budget_.spend_bytes(value.own_bytes());
    return value;
  }

  // The operands as a list, or the first error among them.
  Value make_list(const Expression& node) {
    List items;
    for (const Expression& operand : node.operands) {
      if (items.emplace_back(evaluate(operand)).is_error()) return items.back();
    }
    return made(std::move(items));
  }

  Value make_map(const Expression& node) {
    Value items = make_list(node);
    if (items.is_error()) return items;
    Map map;
    for (std::size_t i = 0; i < items.list().size(); i += 2) {
      const Value& key = items.list()[i];
      if (key.kind() < Kind::boolean || key.kind() > Kind::string || map.find(key, budget_) != nullptr)
        throw NotModelled("has a map with a repeated or unusual key");
      map.entries.emplace_back(key, items.list()[i + 1]);
    }
    return map;
  }

  // Whatever follows an optional is optional too.
  Value qualify(const Expression& node) {
    Value owner = evaluate(node.operands[0]);
    if (owner.is_error()) return owner;
    const bool is_chained = owner.kind() == Kind::optional;
    if (is_chained && !owner.optional().value) return node.form == Form::has ? Value(false) : owner;
    Value key = node.operands.size() == 2 ? evaluate(node.operands[1]) : node.value;
    if (key.is_error()) return key;
    std::optional<Value> found = look_up(is_chained ? *owner.optional().value : owner, key, budget_);
    if (found && found->is_error()) return *found;
    if (node.form == Form::has) return found.has_value();
    if (is_chained || node.form == Form::optional_select || node.form == Form::optional_index)
      return Optional{std::move(found)};
    if (found) return *found;
    return made(
        Error{(owner.kind() == Kind::list ? "index out of bounds: " : "no such key: ") + to_text(key)});
  }

  Value call(const Expression& node) {
    if (node.name == "or" || node.name == "orValue") return value_or_else(node);
    // cel-go drops the test of an empty literal, and with it any error of the left side.
    if (node.name == "@in" && node.operands[1].form == Form::list && node.operands[1].operands.empty())
      return false;
    Value operands = make_list(node);
    if (operands.is_error()) return operands;
    const List& arguments = operands.list();
    if (node.pattern) {
      return arguments[0].kind() == Kind::string ? node.pattern->matches(arguments[0].string(), budget_)
                                                 : no_such_overload();
    }
    constexpr std::size_t kBytesPerStep = 8;
    for (const Value& argument : arguments) budget_.spend_steps(argument.own_bytes() / kBytesPerStep);
    return made(node.function->call(arguments, budget_));
  }

  Value value_or_else(const Expression& node) {
    Value first = evaluate(node.operands[0]);
    if (first.kind() != Kind::optional) return first;  // An error, or what cel-go passes on unchecked.
    if (!first.optional().value) return evaluate(node.operands[1]);
    return node.name == "or" ? first : *first.optional().value;
  }

  static Value require_boolean(Value value) {
    return value.kind() == Kind::boolean || value.is_error() ? std::move(value) : no_such_overload();
  }

  Value choose(const Expression& node) {
    Value condition = require_boolean(evaluate(node.operands[0]));
    return condition.is_error() ? condition : evaluate(node.operands[condition.boolean() ? 1 : 2]);
  }

  // `decisive` if any item's test is. Otherwise the first error, or else the opposite.
  template <class Items, class Test>
  static Value first_that_is(bool decisive, const Items& items, Test test) {
    Value result = !decisive;
    for (const auto& item : items) {
      Value value = require_boolean(test(item));
      if (value.is(decisive)) return value;
      if (!result.is_error()) result = std::move(value);
    }
    return result;
  }

  Value items_of(const Value& range) {
    if (range.kind() == Kind::list || range.is_error()) return range;
    if (range.kind() != Kind::map) throw NotModelled("runs a macro over a " + name_of(range.kind()));
    List keys;
    for (const auto& entry : range.map().entries) keys.push_back(entry.first);
    return made(std::move(keys));
  }

  Value run_macro(const Expression& node) {
    Value range = items_of(evaluate(node.operands[0]));
    if (range.is_error()) return range;
    const auto for_item = [&](const Value& item, const Expression& body) {
      variables_[node.slot].value = item;
      return evaluate(body);
    };
    const auto test = [&](const Value& item) { return require_boolean(for_item(item, node.operands[1])); };
    if (node.form == Form::all || node.form == Form::exists)
      return first_that_is(node.form == Form::exists, range.list(), test);

    const bool transforms = node.form == Form::transform;
    List kept;
    std::optional<Value> error;
    for (const Value& item : range.list()) {
      const Value passes = transforms && node.operands.size() == 2 ? true : test(item);
      // cel-go runs on after an error. One in a test replaces the result so far; one in a transform is added
      // to it.
      if (passes.is_error()) error = passes;
      if (!passes.is(true) || error) continue;
      if (kept.emplace_back(transforms ? for_item(item, node.operands.back()) : item).is_error())
        error = kept.back();
    }
    if (error) return *error;
    return node.form == Form::exists_one ? Value(kept.size() == 1) : made(std::move(kept));
  }

  std::vector<Variable> variables_;
  Budget budget_;
  int depth_ = 0;
};

}  // namespace

Value evaluate(const Expression& root, std::size_t variable_count, Value device) {
  return Evaluator(variable_count, std::move(device)).evaluate(root);
}

}  // namespace stowage::cel
