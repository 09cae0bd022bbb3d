#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cel/value.h"

namespace stowage::cel {

using Arguments = std::span<const Value>;

struct Overload {
  using Run = Value (*)(Arguments, Budget&);

  bool is_method;  // The first parameter is then the receiver.
  std::vector<Type> parameters;
  Type result;
  Run run;
};

// A function, a method or an operator. Operators have cel-go's names, such as "_+_".
struct Function {
  // What cel-go says when no overload suits the values. It depends on how the function is registered there.
  enum class Mismatch : std::uint8_t {
    with_types,   // no such overload: size(int)
    bare,         // no such overload
    by_receiver,  // Bare if some overload takes the first argument; otherwise with the name alone.
  };

  std::string name;
  std::vector<Overload> overloads;
  Mismatch mismatch = Mismatch::with_types;
  bool is_conversion = false;  // cel-go works it out early if the argument is a literal.

  // None of the arguments is an error.
  Value call(Arguments arguments, Budget& budget) const;
};

class Library {
 public:
  // Every function that is implemented.
  static const Library& standard();

  const Function* find(std::string_view name) const;
  Function& add_function(const std::string& name, std::vector<Type> parameters, Type result,
                         Overload::Run run);
  Function& add_method(const std::string& name, std::vector<Type> parameters, Type result, Overload::Run run);

 private:
  std::map<std::string, Function, std::less<>> functions_;
};

// Whether Kubernetes has a function or a global name of this spelling that is not implemented here.
bool is_other_function(std::string_view name);
bool is_other_global(std::string_view name);

void add_operators(Library& library);
void add_conversions(Library& library);
void add_string_functions(Library& library);
void add_collection_functions(Library& library);
void add_quantity_functions(Library& library);
void add_semver_functions(Library& library);

}  // namespace stowage::cel
