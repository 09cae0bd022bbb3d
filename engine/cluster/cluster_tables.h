#pragma once

#include <absl/container/flat_hash_set.h>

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
  SymbolMap<std::unique_ptr<NodeRecord>> nodes;
  std::vector<NodeRecord*> numbered;
  absl::flat_hash_set<NodeRecord*> unnumbered;  // Live, and waiting for an index.
  std::deque<NodeRecord> spares;                // What `numbered` has at its spare indices,
  std::vector<NodeRecord*> unused_spares;       // but for these.
  model::SymbolInterner scalar_names;  // Two long Symbols compare fastest if they share one allocation.
  std::map<std::int32_t, std::size_t> bound_pods_by_priority;
  std::map<std::int32_t, std::size_t> nominees_by_priority;
};

}  // namespace stowage::engine
