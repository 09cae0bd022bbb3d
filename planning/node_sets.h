#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <deque>
#include <string_view>

#include "engine/cluster/node_set.h"

namespace stowage::planning {

// Numbers distinct sets of nodes. Many pods may go to the same nodes.
class NodeSets {
 public:
  using Id = std::uint32_t;

  Id intern(const engine::NodeSet& nodes) {
    if (const auto known = ids_.find(bytes_of(nodes)); known != ids_.end()) return known->second;
    const Id id = size();
    ids_.emplace(bytes_of(sets_.emplace_back(nodes)), id);
    return id;
  }
  const engine::NodeSet& operator[](Id id) const { return sets_[id]; }
  Id size() const { return static_cast<Id>(ids_.size()); }

 private:
  static std::string_view bytes_of(const engine::NodeSet& nodes) {
    return {reinterpret_cast<const char*>(nodes.data()), nodes.words() * sizeof(engine::Word)};
  }

  std::deque<engine::NodeSet> sets_;
  absl::flat_hash_map<std::string_view, Id> ids_;
};

}  // namespace stowage::planning
