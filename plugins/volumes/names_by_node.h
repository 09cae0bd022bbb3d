#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "engine/cluster/journal_reader.h"
#include "plugins/volumes/claims.h"

namespace stowage::plugins::volumes {

using engine::Cluster;
using engine::EditReader;
using engine::JournalReader;
using engine::NodeIndex;

// A set of names for each node, such as those of its pods' claims, and the nodes for each name.
class NamesByNode {
 public:
  void reset(std::size_t node_count);
  void set(NodeIndex node, std::vector<ObjectName> names);
  std::span<const NodeIndex> nodes(const ObjectName& name) const;
  bool contains(const ObjectName& name) const { return nodes_.contains(name); }

 private:
  std::vector<std::vector<ObjectName>> names_;  // Sorted.
  std::unordered_map<ObjectName, std::vector<NodeIndex>, ObjectNameHash> nodes_;
};

}  // namespace stowage::plugins::volumes
