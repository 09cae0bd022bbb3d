#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "engine/cluster/cluster.h"

// How an index follows the cluster: it asks what has changed, and starts afresh if it gets no answer.
namespace stowage::engine {

// Remembers how far one of the cluster's journals has been read.
class JournalReader {
 public:
  // The nodes that changed since the last call, each once and in index order. Nothing at the first call,
  // in a new epoch, and when the journal no longer reaches that far back. A listed index may now hold another
  // node, or none.
  std::optional<std::vector<NodeIndex>> advance(const Cluster& cluster, const Journal& journal);

 private:
  std::optional<std::uint64_t> epoch_;
  Version version_ = 0;
};

// The same for the objects of one kind.
class EditReader {
 public:
  explicit EditReader(Kind kind) : kind_(kind) {}
  // The edits since the last call, in order. They last until an object of that kind next changes.
  std::optional<std::span<const model::ObjectStore::Edit>> advance(const model::ObjectStore& objects);

 private:
  Kind kind_;
  std::optional<std::uint64_t> version_;
};

}  // namespace stowage::engine
