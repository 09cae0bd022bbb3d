#include "cel/functions.h"

#include <fmt/core.h>

#include <algorithm>

namespace stowage::cel {
namespace {

bool takes(const Type& parameter, const Value& argument) {
  return parameter.kind == argument.kind() || parameter.kind > Kind::device;
}

bool is_listed(std::string_view words, std::string_view word) {
  return words.find(fmt::format(" {} ", word)) != std::string_view::npos;
}

}  // namespace

Value Function::call(Arguments arguments, Budget& budget) const {
  // cel-go lets a string have a try at any operator.
  bool takes_receiver = mismatch == Mismatch::by_receiver && arguments[0].kind() == Kind::string;
  for (const Overload& overload : overloads) {
    const std::vector<Type>& parameters = overload.parameters;
    if (std::equal(parameters.begin(), parameters.end(), arguments.begin(), arguments.end(), takes))
      return overload.run(arguments, budget);
    takes_receiver |= mismatch == Mismatch::by_receiver && takes(parameters[0], arguments[0]);
  }
  if (mismatch == Mismatch::bare || takes_receiver) return no_such_overload();
  if (mismatch == Mismatch::by_receiver) return Error{"no such overload: " + name};
  std::string types;
  for (const Value& argument : arguments) types += (types.empty() ? "" : ", ") + name_of(argument.kind());
  return Error{fmt::format("no such overload: {}({})", name, types)};
}

const Library& Library::standard() {
  static const Library library = [] {
    Library all;
    for (const auto add : {add_operators, add_conversions, add_string_functions, add_collection_functions,
                           add_quantity_functions, add_semver_functions}) {
      add(all);
    }
    return all;
  }();
  return library;
}

const Function* Library::find(std::string_view name) const {
  const auto at = functions_.find(name);
  return at == functions_.end() ? nullptr : &at->second;
}

Function& Library::add_function(const std::string& name, std::vector<Type> parameters, Type result,
                                Overload::Run run) {
  Function& function = functions_[name];
  function.name = name;
  function.overloads.push_back({false, std::move(parameters), std::move(result), run});
  return function;
}

Function& Library::add_method(const std::string& name, std::vector<Type> parameters, Type result,
                              Overload::Run run) {
  Function& function = add_function(name, std::move(parameters), std::move(result), run);
  function.overloads.back().is_method = true;
  return function;
}

bool is_other_function(std::string_view name) {
  return is_listed(
      " bytes join type duration timestamp getDate getDayOfMonth getDayOfWeek getDayOfYear getFullYear "
      "getHours"
      " getMilliseconds getMinutes getMonth getSeconds find findAll format isSorted sum min max first last"
      " optMap optFlatMap unwrapOpt existsOne transformList transformMap transformMapEntry url isURL "
      "getScheme"
      " getHost getHostname getPort getEscapedPath getQuery ip isIP family isUnspecified isLoopback"
      " isLinkLocalMulticast isLinkLocalUnicast isGlobalUnicast cidr isCIDR containsIP containsCIDR masked"
      " prefixLength validate distinct flatten reverse slice sort sortBy includes ",
      name);
}

bool is_other_global(std::string_view name) {
  return is_listed(
      " bool bytes double int list map null_type optional_type string type uint google kubernetes net"
      " format ip lists optional strings ",
      name);
}

}  // namespace stowage::cel
