#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <iterator>
#include <tao/pegtl/memory_input.hpp>
#include <tao/pegtl/parse.hpp>

#include "cel/grammar.h"
#include "cel/literals.h"
#include "cel/syntax.h"

namespace stowage::cel {
namespace {

// Builds the tree from the rules that the grammar matches, innermost first.
class TreeBuilder {
 public:
  using Form = Expression::Form;

  explicit TreeBuilder(std::string_view text) : text_(text) {}

  [[noreturn]] void refuse(const char* at, const std::string& problem) const {
    refuse_at(text_, at - text_.data(), problem);
  }

  void add_literal(std::string_view token, std::optional<Value> value) {
    if (!value) refuse(token.data(), "this literal is out of range or has a bad escape");
    operands_.push_back({.value = std::move(*value), .offset = offset_of(token)});
  }
  void add_bytes(std::string_view token) { add(Form::not_modelled, "bytes", token, 0); }

  // A name or an operator waits until its operands are complete.
  void hold(std::string_view token) { held_.push_back(token); }

  void open() {
    if (marks_.size() == kDeepestBrackets) throw NotModelled("is nested too deeply");
    marks_.push_back(operands_.size());
  }
  void close() {
    enclosed_ = operands_.size() - marks_.back();
    marks_.pop_back();
  }

  void add_variable() {
    const std::string_view name = take_held();
    if (name == "true" || name == "false") return add_literal(name, name == "true");
    if (name == "null") return add_literal(name, Value());
    add(Form::variable, name, name, 0);
  }
  void add_select(Form form) { add_named(form, 1); }
  void add_call() { add_named(Form::call, enclosed_); }
  void add_method() { add_named(Form::method, enclosed_ + 1); }
  void add_collection(Form form, std::string_view token) { add(form, "", token, enclosed_); }
  void add_index(Form form, std::string_view token) { add(form, "", token, 2); }
  void add_conditional(std::string_view token) {
    close();
    add(Form::conditional, "_?_:_", token, 3);
  }

  void add_negation() {
    const std::string_view sign = take_held();
    add(Form::call, fmt::format("{}_", sign), sign, 1);
  }

  void add_binary() {
    const std::string_view sign = take_held();
    const std::string name = sign == "in" ? "@in" : fmt::format("_{}_", sign);
    const Form form = sign == "&&" ? Form::conjunction : sign == "||" ? Form::disjunction : Form::call;
    Expression& left = operands_[operands_.size() - 2];
    if (form == Form::call || left.form != form) return add(form, name, sign, 2);
    // A long chain of one logical operator stays one level deep.
    adopt(left, std::move(operands_.back()));
    operands_.pop_back();
  }

  Expression finish() { return std::move(operands_.back()); }

 private:
  std::size_t offset_of(std::string_view token) const { return token.data() - text_.data(); }

  std::string_view take_held() {
    const std::string_view token = held_.back();
    held_.pop_back();
    return token;
  }

  static void adopt(Expression& parent, Expression operand) {
    parent.height = std::max(parent.height, operand.height + 1);
    if (parent.height > kDeepestTree) throw NotModelled("is nested too deeply");
    parent.operands.push_back(std::move(operand));
  }

  void add_named(Form form, std::size_t count) {
    const std::string_view name = take_held();
    if (name == "in" || name == "true" || name == "false" || name == "null")
      refuse(name.data(), fmt::format("'{}' is a reserved word", name));
    add(form, name, name, count);
  }

  // Replaces the last `count` operands by one that holds them.
  void add(Form form, std::string_view name, std::string_view token, std::size_t count) {
    Expression made{.form = form, .name = std::string(name), .offset = offset_of(token)};
    const std::size_t first = operands_.size() - count;
    for (std::size_t i = first; i < operands_.size(); ++i) adopt(made, std::move(operands_[i]));
    operands_.resize(first);
    operands_.push_back(std::move(made));
  }

  std::string_view text_;
  std::vector<Expression> operands_;
  std::vector<std::string_view> held_;
  std::vector<std::size_t> marks_;  // For each open bracket, the number of operands before it.
  std::size_t enclosed_ = 0;        // The number of operands in the bracket that was closed last.
};

template <auto Step>
struct Do {
  template <class Input>
  static void apply(const Input& input, TreeBuilder& tree) {
    Step(tree, input.string_view());
  }
};

namespace steps {
using Form = Expression::Form;
using Text = std::string_view;
// clang-format off
void whole_number(TreeBuilder& tree, Text token) { tree.add_literal(token, read_whole_number(token)); }
void real_number(TreeBuilder& tree, Text token) { tree.add_literal(token, read_real_number(token)); }
void string(TreeBuilder& tree, Text token) { tree.add_literal(token, read_string(token)); }
void bytes(TreeBuilder& tree, Text token) { tree.add_bytes(token); }
void hold(TreeBuilder& tree, Text token) { tree.hold(token); }
void conditional(TreeBuilder& tree, Text token) { tree.add_conditional(token); }
void optional_item(TreeBuilder& /*tree*/, Text /*token*/) { throw NotModelled("uses an optional item in a literal"); }
void message(TreeBuilder& /*tree*/, Text /*token*/) { throw NotModelled("uses a message literal"); }
template <Form F> void collection(TreeBuilder& tree, Text token) { tree.add_collection(F, token); }
template <Form F> void index(TreeBuilder& tree, Text token) { tree.add_index(F, token); }
template <Form F> void select(TreeBuilder& tree, Text /*token*/) { tree.add_select(F); }
template <auto Member> void call(TreeBuilder& tree, Text /*token*/) { (tree.*Member)(); }

template <class Rule> struct Action : tao::pegtl::nothing<Rule> {};
template <> struct Action<grammar::WholeNumber> : Do<whole_number> {};
template <> struct Action<grammar::RealNumber> : Do<real_number> {};
template <> struct Action<grammar::String> : Do<string> {};
template <> struct Action<grammar::Bytes> : Do<bytes> {};
template <> struct Action<grammar::Name> : Do<hold> {};
template <class Sign> struct Action<grammar::Operator<Sign>> : Do<hold> {};
template <char C> struct Action<grammar::Open<C>> : Do<call<&TreeBuilder::open>> {};
template <char C> struct Action<grammar::Close<C>> : Do<call<&TreeBuilder::close>> {};
template <> struct Action<grammar::Variable> : Do<call<&TreeBuilder::add_variable>> {};
template <> struct Action<grammar::Call> : Do<call<&TreeBuilder::add_call>> {};
template <> struct Action<grammar::Method> : Do<call<&TreeBuilder::add_method>> {};
template <> struct Action<grammar::ListLiteral> : Do<collection<Form::list>> {};
template <> struct Action<grammar::MapLiteral> : Do<collection<Form::map>> {};
template <> struct Action<grammar::Select> : Do<select<Form::select>> {};
template <> struct Action<grammar::OptionalSelect> : Do<select<Form::optional_select>> {};
template <> struct Action<grammar::Index> : Do<index<Form::index>> {};
template <> struct Action<grammar::OptionalIndex> : Do<index<Form::optional_index>> {};
template <char C> struct Action<grammar::Negation<C>> : Do<call<&TreeBuilder::add_negation>> {};
template <class Sign, class Operand> struct Action<grammar::RightHand<Sign, Operand>> : Do<call<&TreeBuilder::add_binary>> {};
template <> struct Action<grammar::Branches> : Do<conditional> {};
template <> struct Action<grammar::OptionalItem> : Do<optional_item> {};
template <> struct Action<grammar::MessageLiteral> : Do<message> {};
// clang-format on
}  // namespace steps

// PEGTL's own message names the C++ type of the rule that failed.
template <class Rule>
struct SyntaxErrors : tao::pegtl::normal<Rule> {
  template <class Input>
  [[noreturn]] static void raise(const Input& input, TreeBuilder& tree) {
    tree.refuse(input.current(),
                input.empty() ? "syntax error: the expression ends too soon" : "syntax error");
  }
};

}  // namespace

void refuse_at(std::string_view text, std::size_t offset, const std::string& problem) {
  const std::string_view before = text.substr(0, offset);
  const std::size_t line_start = before.rfind('\n') + 1;
  throw Refused(fmt::format("{}:{}: {}", std::count(before.begin(), before.end(), '\n') + 1,
                            offset - line_start + 1, problem));
}

Expression parse(std::string_view text) {
  if (text.size() > kLongestExpression) throw Refused("it is longer than 10 KiB");
  if (!utf8::is_valid(text.begin(), text.end())) throw Refused("it is not UTF-8");
  TreeBuilder tree(text);
  tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy> input(text.data(), text.size(), "");
  tao::pegtl::parse<grammar::Whole, steps::Action, SyntaxErrors>(input, tree);
  return tree.finish();
}

}  // namespace stowage::cel
