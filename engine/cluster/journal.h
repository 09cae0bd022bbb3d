#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <cassert>
#include "engine/cluster/types.h"

namespace stowage::engine {

using Version = std::uint64_t;

// The nodes that changed, in order. Whatever is derived from nodes catches up from here when next used.
class Journal {
 public:
  Version version() const { return first_ + nodes_.size(); }

  void append(NodeIndex node) {
    if (nodes_.size() >= 2 * keep_) [[unlikely]] {
      first_ += nodes_.size() - keep_;
      nodes_.erase(nodes_.begin(), nodes_.end() - static_cast<std::ptrdiff_t>(keep_));
    }
    nodes_.push_back(node);
  }

  // The nodes that changed after that version, some perhaps more than once. Nothing if the entries are gone,
  // which is once there are more of them than nodes: looking at every node is then cheaper.
  std::optional<std::span<const NodeIndex>> since(Version version) const {
    assert(version <= this->version());
    if (version < first_) return std::nullopt;
    return std::span(nodes_).subspan(version - first_);
  }

  // Forgets every entry, so that each reader starts afresh.
  void restart(std::size_t node_count) {
    first_ = version() + 1;
    nodes_.clear();
    keep_ = node_count + 64;
  }

 private:
  std::vector<NodeIndex> nodes_;
  Version first_ = 0;
  std::size_t keep_ = 64;
};

}  // namespace stowage::engine
