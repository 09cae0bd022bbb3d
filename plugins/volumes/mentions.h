#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "engine/cluster/cluster.h"
#include "plugins/volumes/claims.h"

namespace stowage::plugins::volumes {

using engine::Cluster;
using engine::NodeIndex;

// Remembers how far one of the cluster's journals has been read.
class JournalReader {
 public:
  // The nodes that changed since the last call, each once. Nothing if all must be read afresh.
  std::optional<std::vector<NodeIndex>> advance(const Cluster& cluster, const engine::Journal& journal);

 private:
  std::optional<std::uint64_t> epoch_;
  engine::Version version_ = 0;
};

// The same for the objects of one kind.
class EditReader {
 public:
  explicit EditReader(Kind kind) : kind_(kind) {}
  std::optional<std::span<const ObjectStore::Edit>> advance(const ObjectStore& objects);

 private:
  Kind kind_;
  std::optional<std::uint64_t> version_;
};

// The names that each node's pods mention, such as those of claims, and the nodes for each name.
class Mentions {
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
