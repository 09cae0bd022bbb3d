// CEL's strings count code points, so whatever takes or gives a position works on UTF-32.
#include <absl/strings/ascii.h>
#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>

#include "cel/functions.h"
#include "cel/pattern.h"

namespace stowage::cel {
namespace {

std::u32string code_points(const Value& text) { return utf8::utf8to32(text.string()); }
Value from_code_points(const std::u32string& text) { return utf8::utf32to8(text); }
Value out_of_range(std::int64_t index) { return Error{fmt::format("index out of range: {}", index)}; }
Value position_or_minus_one(std::size_t at) { return static_cast<std::int64_t>(at); }  // npos is -1.

// The worst case of a plain search.
void spend_on_search(Arguments arguments, Budget& budget) {
  constexpr std::size_t kComparisonsPerStep = 64;
  budget.spend_steps(arguments[0].string().size() * arguments[1].string().size() / kComparisonsPerStep);
}

Value char_at(Arguments arguments, Budget& /*budget*/) {
  const std::u32string text = code_points(arguments[0]);
  const std::int64_t index = arguments[1].integer();
  if (index < 0 || index > std::ssize(text)) return out_of_range(index);
  return from_code_points(text.substr(index, 1));
}

Value substring(Arguments arguments, Budget& /*budget*/) {
  const std::u32string text = code_points(arguments[0]);
  const std::int64_t start = arguments[1].integer();
  const std::int64_t end = arguments.size() == 3 ? arguments[2].integer() : std::ssize(text);
  if (arguments.size() == 3 && start > end)
    return Error{fmt::format("invalid substring range. start: {}, end: {}", start, end)};
  for (const std::int64_t index : {start, end}) {
    if (index < 0 || index > std::ssize(text)) return out_of_range(index);
  }
  return from_code_points(text.substr(start, end - start));
}

template <bool IsLast>
Value index_of(Arguments arguments, Budget& budget) {
  spend_on_search(arguments, budget);
  const std::u32string text = code_points(arguments[0]);
  const std::u32string wanted = code_points(arguments[1]);
  if (arguments.size() == 2) return position_or_minus_one(IsLast ? text.rfind(wanted) : text.find(wanted));
  const std::int64_t from = arguments[2].integer();
  if (wanted.empty()) return from;
  if (from < 0) return out_of_range(from);
  if (from >= std::ssize(text)) return std::int64_t{-1};
  return position_or_minus_one(IsLast ? text.rfind(wanted, from) : text.find(wanted, from));
}

// The pieces around the first `cuts` occurrences of `mark`, or around all if that is negative. An empty mark
// lies before each code point, and at the end.
std::vector<std::u32string> cut_at(const std::u32string& text, const std::u32string& mark, std::int64_t cuts,
                                   Budget& budget) {
  std::vector<std::u32string> pieces;
  std::size_t start = 0;
  for (std::size_t at = text.find(mark); at != std::u32string::npos && std::ssize(pieces) != cuts;
       at = text.find(mark, start + mark.empty())) {
    budget.spend_steps(1);
    pieces.push_back(text.substr(start, at - start));
    start = at + mark.size();
  }
  pieces.push_back(text.substr(start));
  return pieces;
}

Value split(Arguments arguments, Budget& budget) {
  spend_on_search(arguments, budget);
  const std::int64_t most = arguments.size() == 3 ? arguments[2].integer() : -1;
  if (most == 0) return List{};
  const std::u32string mark = code_points(arguments[1]);
  const std::int64_t cuts = most < 0 ? -1 : most - 1 + mark.empty();
  List pieces;
  for (const std::u32string& piece : cut_at(code_points(arguments[0]), mark, cuts, budget)) {
    if (!mark.empty() || !piece.empty()) pieces.push_back(from_code_points(piece));
  }
  budget.spend_bytes(arguments[0].string().size());
  return pieces;
}

Value replace(Arguments arguments, Budget& budget) {
  spend_on_search(arguments, budget);
  const std::vector<std::u32string> pieces =
      cut_at(code_points(arguments[0]), code_points(arguments[1]),
             arguments.size() == 4 ? arguments[3].integer() : -1, budget);
  budget.spend_bytes((pieces.size() - 1) * arguments[2].string().size());
  std::string text = utf8::utf32to8(pieces[0]);
  for (std::size_t i = 1; i < pieces.size(); ++i) text += arguments[2].string() + utf8::utf32to8(pieces[i]);
  return text;
}

Value trim(Arguments arguments, Budget& /*budget*/) {
  constexpr std::u32string_view kSpace =
      U"\t\n\v\f\r "
      U"\x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u2028\u2029"
      U"\u202f\u205f\u3000";
  std::u32string text = code_points(arguments[0]);
  text.erase(text.find_last_not_of(kSpace) + 1);
  return from_code_points(text.erase(0, text.find_first_not_of(kSpace)));
}

Value contains(Arguments arguments, Budget& budget) {
  spend_on_search(arguments, budget);
  return arguments[0].string().find(arguments[1].string()) != std::string::npos;
}

Value matches_computed_pattern(Arguments arguments, Budget& budget) {
  constexpr std::size_t kStepsToCompile = 1000;
  budget.spend_steps(kStepsToCompile + 10 * arguments[1].string().size());
  return Pattern(arguments[1].string()).matches(arguments[0].string(), budget);
}

Value count_code_points(Arguments arguments, Budget& /*budget*/) {
  return std::int64_t{utf8::distance(arguments[0].string().begin(), arguments[0].string().end())};
}

void add_string_tests(Library& library) {
  const auto add = [&](const std::string& name, Overload::Run run) {
    library.add_method(name, {Kind::string, Kind::string}, Kind::boolean, run).mismatch =
        Function::Mismatch::bare;
  };
  add("contains", contains);
  add("startsWith",
      [](Arguments it, Budget&) -> Value { return it[0].string().starts_with(it[1].string()); });
  add("endsWith", [](Arguments it, Budget&) -> Value { return it[0].string().ends_with(it[1].string()); });
  add("matches", matches_computed_pattern);
  library.add_function("matches", {Kind::string, Kind::string}, Kind::boolean, matches_computed_pattern)
      .mismatch = Function::Mismatch::by_receiver;
}

}  // namespace

void add_string_functions(Library& library) {
  const Type text = Kind::string;
  const Type number = Kind::integer;
  add_string_tests(library);
  library.add_function("_+_", {text, text}, text,
                       [](Arguments it, Budget&) -> Value { return it[0].string() + it[1].string(); });
  library.add_function("size", {text}, number, count_code_points);
  library.add_method("size", {text}, number, count_code_points);
  library.add_method("lowerAscii", {text}, text,
                     [](Arguments it, Budget&) -> Value { return absl::AsciiStrToLower(it[0].string()); });
  library.add_method("upperAscii", {text}, text,
                     [](Arguments it, Budget&) -> Value { return absl::AsciiStrToUpper(it[0].string()); });
  library.add_method("trim", {text}, text, trim);
  library.add_method("charAt", {text, number}, text, char_at);
  // Each of these may have one more argument, a position or a count.
  const auto add_both = [&](const std::string& name, std::vector<Type> parameters, const Type& result,
                            Overload::Run run) {
    library.add_method(name, parameters, result, run);
    parameters.push_back(number);
    library.add_method(name, std::move(parameters), result, run);
  };
  add_both("substring", {text, number}, text, substring);
  add_both("indexOf", {text, text}, number, index_of<false>);
  add_both("lastIndexOf", {text, text}, number, index_of<true>);
  add_both("split", {text, text}, list_of(text), split);
  add_both("replace", {text, text, text}, text, replace);
}

}  // namespace stowage::cel
