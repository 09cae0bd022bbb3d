#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <string>
#include <string_view>

#include "engine/cluster/types.h"

namespace stowage::engine {

struct KeyHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view key) const;
};
struct KeyEqual {
  using is_transparent = void;
  bool operator()(std::string_view a, std::string_view b) const { return a == b; }
};

// A map from the bytes of a KeyWriter. Debian's Abseil cannot look strings up by std::string_view unaided.
template <class Value>
using KeyMap = absl::flat_hash_map<std::string, Value, KeyHash, KeyEqual>;

template <class Value>
using SymbolMap = absl::flat_hash_map<Symbol, Value, model::SymbolHash>;

}  // namespace stowage::engine
