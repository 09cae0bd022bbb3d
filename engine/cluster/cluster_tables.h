#pragma once

#include <absl/container/flat_hash_set.h>

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <vector>

#include "engine/cluster/cluster.h"
#include "engine/cluster/key_map.h"

namespace stowage::engine {

// The part of Cluster that would bring Abseil into its header.
struct Cluster::Tables {
  // Two long Symbols compare fastest if they share one allocation.
  void share_scalar_name(model::Symbol& name) {
    model::Symbol& known = scalar_names[name.hash() % scalar_names.size()];
    if (known != name) known = name;
    name = known;
  }

  SymbolMap<std::unique_ptr<NodeRecord>> nodes;
  std::vector<NodeRecord*> numbered;
  absl::flat_hash_set<NodeRecord*> unnumbered;   // Live, and waiting for an index.
  std::deque<NodeRecord> spares;                 // What `numbered` has at its spare indices,
  std::vector<NodeRecord*> unused_spares;        // but for these.
  std::array<model::Symbol, 1024> scalar_names;  // By hash: the last one seen.
  std::map<std::int32_t, std::size_t> bound_pods_by_priority;
  std::map<std::int32_t, std::size_t> nominees_by_priority;
};

}  // namespace stowage::engine
