#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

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

  // Nothing if that is so long ago that starting afresh is cheaper. A node can appear more than once.
  std::optional<std::span<const NodeIndex>> since(Version version) const {
    if (version < first_) return std::nullopt;
    return std::span(nodes_).subspan(version - first_);
  }

  // Forgets every entry, for when the nodes are renumbered.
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
