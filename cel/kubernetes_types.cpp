// The functions of Kubernetes' own two types, Quantity and Semver.
#include "cel/functions.h"

namespace stowage::cel {
namespace {

template <class Parsed>
Value value_or_error(std::variant<Parsed, std::string> parsed) {
  if (std::string* problem = std::get_if<std::string>(&parsed)) return Error{std::move(*problem)};
  return std::get<Parsed>(std::move(parsed));
}

std::int64_t order_of(Arguments them) {
  const std::strong_ordering order = them[0].kind() == Kind::semver
                                         ? them[0].semver() <=> them[1].semver()
                                         : them[0].quantity().nanos() <=> them[1].quantity().nanos();
  return order < 0 ? -1 : order > 0 ? 1 : 0;
}

void add_order_methods(Library& library, Kind kind) {
  library.add_method("compareTo", {kind, kind}, Kind::integer,
                     [](Arguments them, Budget&) -> Value { return order_of(them); });
  library.add_method("isGreaterThan", {kind, kind}, Kind::boolean,
                     [](Arguments them, Budget&) -> Value { return order_of(them) > 0; });
  library.add_method("isLessThan", {kind, kind}, Kind::boolean,
                     [](Arguments them, Budget&) -> Value { return order_of(them) < 0; });
}

template <Overload::Run Make>
Value can_make(Arguments arguments, Budget& budget) {
  return !Make(arguments, budget).is_error();
}

Value make_quantity(Arguments arguments, Budget& /*budget*/) {
  return value_or_error(Quantity::parse(arguments[0].string()));
}

Value make_semver(Arguments arguments, Budget& budget) {
  const std::string& text = arguments[0].string();
  budget.spend_bytes(text.size());
  const bool is_lenient = arguments.size() == 2 && arguments[1].boolean();
  return value_or_error(is_lenient ? Semver::parse_leniently(text) : Semver::parse(text));
}

Quantity quantity_in(const Value& value) {
  return value.kind() == Kind::integer ? Quantity(value.integer()) : value.quantity();
}

template <std::size_t Part>
Value version_number(Arguments arguments, Budget& /*budget*/) {
  return static_cast<std::int64_t>(arguments[0].semver().numbers[Part]);
}

}  // namespace

void add_quantity_functions(Library& library) {
  const Type quantity = Kind::quantity;
  library.add_function("quantity", {Kind::string}, quantity, make_quantity);
  library.add_function("isQuantity", {Kind::string}, Kind::boolean, can_make<make_quantity>);
  add_order_methods(library, Kind::quantity);
  for (const Kind other : {Kind::quantity, Kind::integer}) {
    library.add_method("add", {quantity, other}, quantity, [](Arguments it, Budget&) -> Value {
      return it[0].quantity().plus(quantity_in(it[1]));
    });
    library.add_method("sub", {quantity, other}, quantity, [](Arguments it, Budget&) -> Value {
      return it[0].quantity().plus(quantity_in(it[1]).negated());
    });
  }
  library.add_function("sign", {quantity}, Kind::integer, [](Arguments it, Budget&) -> Value {
    const Value with_zero[] = {it[0], Quantity(0)};
    return order_of(with_zero);
  });
  library.add_method("asApproximateFloat", {quantity}, Kind::real,
                     [](Arguments it, Budget&) -> Value { return it[0].quantity().as_approximate_float(); });
  library.add_method("isInteger", {quantity}, Kind::boolean, [](Arguments it, Budget&) -> Value {
    return it[0].quantity().as_integer().has_value();
  });
  library.add_method("asInteger", {quantity}, Kind::integer, [](Arguments it, Budget&) {
    const std::optional<std::int64_t> whole = it[0].quantity().as_integer();
    return whole ? Value(*whole) : Error{"cannot convert value to integer"};
  });
}

void add_semver_functions(Library& library) {
  for (const std::vector<Type>& parameters :
       {std::vector<Type>{Kind::string}, {Kind::string, Kind::boolean}}) {
    library.add_function("semver", parameters, Kind::semver, make_semver);
    library.add_function("isSemver", parameters, Kind::boolean, can_make<make_semver>);
  }
  add_order_methods(library, Kind::semver);
  library.add_method("major", {Kind::semver}, Kind::integer, version_number<0>);
  library.add_method("minor", {Kind::semver}, Kind::integer, version_number<1>);
  library.add_method("patch", {Kind::semver}, Kind::integer, version_number<2>);
}

}  // namespace stowage::cel
