// Lists, maps, sets and optionals.
#include <algorithm>

#include "cel/functions.h"

namespace stowage::cel {
namespace {

bool list_contains(const List& list, const Value& wanted, Budget& budget) {
  return std::any_of(list.begin(), list.end(),
                     [&](const Value& item) { return equal(wanted, item, budget).is(true); });
}

bool contains_all(const List& list, const List& wanted, Budget& budget) {
  return std::all_of(wanted.begin(), wanted.end(),
                     [&](const Value& item) { return list_contains(list, item, budget); });
}

Value is_in(Arguments arguments, Budget& budget) {
  const Value& wanted = arguments[0];
  if (arguments[1].kind() == Kind::map) return arguments[1].map().find(wanted, budget) != nullptr;
  const List& list = arguments[1].list();
  // cel-go may turn a list of literals into a Go map, and then panics on a version, which cannot be a key.
  if (wanted.kind() == Kind::semver && !list.empty() && list[0].kind() != Kind::semver)
    throw NotModelled("looks for a version in a list of something else");
  return list_contains(list, wanted, budget);
}

Value concatenate(Arguments arguments, Budget& /*budget*/) {
  List both = arguments[0].list();
  both.insert(both.end(), arguments[1].list().begin(), arguments[1].list().end());
  return both;
}

Value count_items(Arguments arguments, Budget& /*budget*/) {
  const Value& it = arguments[0];
  return std::int64_t{it.kind() == Kind::list ? std::ssize(it.list()) : std::ssize(it.map().entries)};
}

template <bool IsLast>
Value position_in_list(Arguments arguments, Budget& budget) {
  const List& list = arguments[0].list();
  std::int64_t found = -1;
  for (std::int64_t i = 0; i < std::ssize(list) && (IsLast || found < 0); ++i) {
    if (equal(list[i], arguments[1], budget).is(true)) found = i;
  }
  return found;
}

void add_sets(Library& library) {
  const Type list = list_of(Kind::first_parameter);
  library.add_function(
      "sets.contains", {list, list}, Kind::boolean,
      [](Arguments it, Budget& budget) -> Value { return contains_all(it[0].list(), it[1].list(), budget); });
  library.add_function("sets.equivalent", {list, list}, Kind::boolean,
                       [](Arguments it, Budget& budget) -> Value {
                         return contains_all(it[0].list(), it[1].list(), budget) &&
                                contains_all(it[1].list(), it[0].list(), budget);
                       });
  library.add_function(
      "sets.intersects", {list, list}, Kind::boolean, [](Arguments it, Budget& budget) -> Value {
        return std::any_of(it[0].list().begin(), it[0].list().end(),
                           [&](const Value& item) { return list_contains(it[1].list(), item, budget); });
      });
}

// `or` and `orValue` are here for their types. The evaluator skips their second argument if it can.
void add_optionals(Library& library) {
  const Type item = Kind::first_parameter;
  const Type optional = optional_of(item);
  const auto second = [](Arguments it, Budget&) { return it[1]; };
  library.add_method("or", {optional, optional}, optional, second);
  library.add_method("orValue", {optional, item}, item, second);
  library.add_method("hasValue", {optional}, Kind::boolean,
                     [](Arguments it, Budget&) -> Value { return it[0].optional().value.has_value(); });
  library.add_method("value", {optional}, item, [](Arguments it, Budget&) {
    return it[0].optional().value.value_or(Error{"optional.none() dereference"});
  });
  library.add_function("optional.of", {item}, optional,
                       [](Arguments it, Budget&) -> Value { return Optional{it[0]}; });
  library.add_function("optional.none", {}, optional, [](Arguments, Budget&) -> Value { return Optional{}; });
}

}  // namespace

void add_collection_functions(Library& library) {
  const Type item = Kind::first_parameter;
  const Type list = list_of(item);
  for (const Type& collection : {list, map_of(item, Kind::second_parameter)}) {
    library.add_function("@in", {item, collection}, Kind::boolean, is_in).mismatch = Function::Mismatch::bare;
    library.add_function("size", {collection}, Kind::integer, count_items);
    library.add_method("size", {collection}, Kind::integer, count_items).mismatch =
        Function::Mismatch::by_receiver;
  }
  library.add_function("_+_", {list, list}, list, concatenate);
  library.add_method("indexOf", {list, item}, Kind::integer, position_in_list<false>);
  library.add_method("lastIndexOf", {list, item}, Kind::integer, position_in_list<true>);
  add_sets(library);
  add_optionals(library);
}

}  // namespace stowage::cel
