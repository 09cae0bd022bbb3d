#include "perf/scheduler_perf/template_expression.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>

#include "kube/input/error.h"
#include "kube/input/limits.h"

namespace stowage::perf {
namespace {

constexpr std::size_t kAnyNumber = 1000;
constexpr std::size_t kMaxFieldWidth = 253;  // The longest name.

struct Signature {
  std::string_view name;
  std::size_t least_arguments;
  std::size_t most_arguments;
};
constexpr std::array<Signature, 12> kSignatures = {{{"div", 2, 2},
                                                    {"mod", 2, 2},
                                                    {"eq", 2, kAnyNumber},
                                                    {"ne", 2, 2},
                                                    {"lt", 2, 2},
                                                    {"le", 2, 2},
                                                    {"gt", 2, 2},
                                                    {"ge", 2, 2},
                                                    {"and", 1, kAnyNumber},
                                                    {"or", 1, kAnyNumber},
                                                    {"not", 1, 1},
                                                    {"printf", 1, kAnyNumber}}};

const Signature* find_signature(std::string_view name) {
  const auto* found = std::ranges::find(kSignatures, name, &Signature::name);
  return found == kSignatures.end() ? nullptr : found;
}

class ExpressionParser {
 public:
  explicit ExpressionParser(std::string_view text) : rest_(text) {}

  Expression whole() {
    Expression result = pipeline(0);
    if (!rest_.empty()) throw ExpressionError("unexpected " + kube::quote(rest_));
    return result;
  }

 private:
  Expression pipeline(int depth) {
    Expression result = command(depth);
    while (take('|')) {
      check_arguments(result);
      Expression next = command(++depth);
      if (next.function.empty() || was_operand_) throw ExpressionError("a function must follow |");
      next.arguments.push_back(std::move(result));
      result = std::move(next);
    }
    check_arguments(result);
    return result;
  }

  Expression command(int depth) {
    if (depth > kube::kMaxNesting) throw ExpressionError("the action is nested too deeply");
    skip_spaces();
    const Signature* signature = find_signature(next_word());
    Expression result;
    if (signature == nullptr) {
      result = operand(depth);
    } else {
      result = {.form = Expression::Form::call, .function = std::string(signature->name)};
      rest_.remove_prefix(signature->name.size());
      while (!at_end_of_command()) result.arguments.push_back(operand(depth));
    }
    if (!at_end_of_command()) throw ExpressionError("unexpected " + kube::quote(rest_));
    was_operand_ = signature == nullptr;
    return result;
  }

  Expression operand(int depth) {
    if (take('(')) {
      Expression inner = pipeline(depth + 1);
      if (!take(')')) throw ExpressionError("a ( is not closed");
      return inner;
    }
    if (take('"')) return {.literal = string_until('"')};
    if (take('`')) return {.literal = string_until('`')};

    const std::string_view word = next_word();
    rest_.remove_prefix(word.size());
    if (word.empty()) throw ExpressionError("a value is missing");
    if (word == ".Index") return {.form = Expression::Form::index};
    if (word == ".Count") return {.form = Expression::Form::count};
    if (word == "true" || word == "false") return {.literal = word == "true"};
    std::int64_t number = 0;
    const auto [end, error] = std::from_chars(word.begin(), word.end(), number);
    const bool is_octal = word.size() > 1 && (word.starts_with('0') || word.starts_with("-0"));
    if (error == std::errc{} && end == word.end() && !is_octal) return {.literal = number};
    if (find_signature(word) != nullptr)
      throw ExpressionError(fmt::format("put the call of {} in parentheses", word));
    throw ExpressionError(kube::quote(word) +
                          " is not supported; a template has .Index, .Count, decimal integers, strings, if, "
                          "else, div, mod, eq, ne, lt, le, gt, ge, and, or, not and printf");
  }

  std::string string_until(char closing) {
    std::string text;
    for (std::size_t at = 0; at < rest_.size(); ++at) {
      if (rest_[at] == closing) {
        rest_.remove_prefix(at + 1);
        return text;
      }
      const bool escaped = closing == '"' && rest_[at] == '\\' && at + 1 < rest_.size();
      text += escaped ? unescape(rest_[++at]) : rest_[at];
    }
    throw ExpressionError("a string is not closed");
  }

  static char unescape(char letter) {
    if (letter == 'n') return '\n';
    if (letter == 't') return '\t';
    if (letter == '"' || letter == '\\') return letter;
    throw ExpressionError(R"(a string may have the escapes \n, \t, \" and \\ only)");
  }

  static void check_arguments(const Expression& call) {
    const Signature* signature = find_signature(call.function);
    const std::size_t given = call.arguments.size();
    if (signature != nullptr && (given < signature->least_arguments || given > signature->most_arguments)) {
      throw ExpressionError(fmt::format("wrong number of arguments for {}: {}", call.function, given));
    }
  }

  std::string_view next_word() const { return rest_.substr(0, rest_.find_first_of(" \t\r\n()|\"`")); }
  void skip_spaces() {
    while (!rest_.empty() && absl::ascii_isspace(rest_.front())) rest_.remove_prefix(1);
  }
  bool take(char character) {
    skip_spaces();
    if (!rest_.starts_with(character)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  bool at_end_of_command() {
    skip_spaces();
    return rest_.empty() || rest_.front() == '|' || rest_.front() == ')';
  }

  std::string_view rest_;
  bool was_operand_ = false;  // The last command was a value, such as a call in parentheses.
};

std::int64_t integer_for(std::string_view function, const Scalar& scalar) {
  if (const auto* number = std::get_if<std::int64_t>(&scalar)) return *number;
  throw ExpressionError(fmt::format("{} takes integers, not {}", function, kube::quote(to_text(scalar))));
}

std::int64_t divide(std::string_view function, std::span<const Scalar> values) {
  const std::int64_t dividend = integer_for(function, values[0]);
  const std::int64_t divisor = integer_for(function, values[1]);
  if (divisor == 0) throw ExpressionError("division by zero");
  // Dividing the smallest integer by -1 traps in C++, and wraps in Go.
  if (divisor == -1)
    return function == "div" ? static_cast<std::int64_t>(-static_cast<std::uint64_t>(dividend)) : 0;
  return function == "div" ? dividend / divisor : dividend % divisor;
}

bool compare(std::string_view function, std::span<const Scalar> values) {
  const Scalar& first = values[0];
  for (const Scalar& other : values) {
    if (other.index() != first.index())
      throw ExpressionError(fmt::format("{} compares values of one type", function));
  }
  if (function == "eq") return std::ranges::find(values.subspan(1), first) != values.end();
  if (function == "ne") return first != values[1];
  if (function == "lt") return first < values[1];
  if (function == "le") return first <= values[1];
  return function == "gt" ? first > values[1] : first >= values[1];
}

// Consumes what follows a % in `format`, and returns the value in that form.
std::string format_one(std::string_view& format, const Scalar& value) {
  const bool zeros = format.starts_with('0');
  std::size_t width = 0;
  format.remove_prefix(
      static_cast<std::size_t>(std::from_chars(format.begin(), format.end(), width).ptr - format.begin()));
  const char verb = format.empty() ? '\0' : format.front();
  const bool suits = verb == 'v' || (verb == 'd' && std::holds_alternative<std::int64_t>(value)) ||
                     (verb == 's' && std::holds_alternative<std::string>(value));
  if (!suits || width > kMaxFieldWidth) {
    throw ExpressionError("printf has %d for integers, %s for strings and %v, with a width such as %05d");
  }
  format.remove_prefix(1);
  std::string text = to_text(value);
  const bool after_sign = zeros && std::holds_alternative<std::int64_t>(value) && text.starts_with('-');
  if (text.size() < width) text.insert(after_sign ? 1 : 0, width - text.size(), zeros ? '0' : ' ');
  return text;
}

std::string print_formatted(std::span<const Scalar> values) {
  if (!std::holds_alternative<std::string>(values[0])) throw ExpressionError("printf takes a string first");
  std::string_view format = std::get<std::string>(values[0]);
  std::string text;
  std::size_t next = 1;
  while (!format.empty()) {
    const char character = format.front();
    format.remove_prefix(1);
    if (character != '%') {
      text += character;
    } else if (format.starts_with('%')) {
      text += '%';
      format.remove_prefix(1);
    } else {
      if (next == values.size()) throw ExpressionError("printf has too few values");
      text += format_one(format, values[next++]);
    }
  }
  if (next != values.size()) throw ExpressionError("printf has too many values");
  return text;
}

}  // namespace

std::string to_text(const Scalar& scalar) {
  if (const auto* number = std::get_if<std::int64_t>(&scalar)) return std::to_string(*number);
  if (const auto* flag = std::get_if<bool>(&scalar)) return *flag ? "true" : "false";
  return std::get<std::string>(scalar);
}

bool is_true(const Scalar& scalar) {
  return std::visit([]<class T>(const T& value) { return value != T{}; }, scalar);
}

Expression Expression::parse(std::string_view text) { return ExpressionParser(text).whole(); }

Scalar Expression::evaluate(std::int64_t index, std::int64_t count) const {
  if (form == Form::literal) return literal;
  if (form != Form::call) return form == Form::index ? index : count;

  std::vector<Scalar> values;
  for (const Expression& argument : arguments) {
    values.push_back(argument.evaluate(index, count));
    // `and` and `or` stop at the first argument that decides, and yield it.
    if (function == (is_true(values.back()) ? "or" : "and")) break;
  }
  if (function == "and" || function == "or") return values.back();
  if (function == "not") return !is_true(values[0]);
  if (function == "div" || function == "mod") return divide(function, values);
  if (function == "printf") return print_formatted(values);
  return compare(function, values);
}

bool Expression::reads_index() const {
  return form == Form::index || std::ranges::any_of(arguments, &Expression::reads_index);
}

}  // namespace stowage::perf
