#include "plugins/volumes/names_by_node.h"

#include <algorithm>
#include <utility>

namespace stowage::plugins::volumes {

void NamesByNode::reset(std::size_t node_count) {
  names_.assign(node_count, {});
  nodes_.clear();
}

void NamesByNode::set(NodeIndex node, std::vector<ObjectName> names) {
  std::vector<ObjectName>& old = names_[raw(node)];
  if (names.empty() && old.empty()) return;
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  for (const ObjectName& name : old) {
    if (std::ranges::binary_search(names, name)) continue;
    const auto entry = nodes_.find(name);
    std::erase(entry->second, node);
    if (entry->second.empty()) nodes_.erase(entry);
  }
  for (const ObjectName& name : names) {
    if (!std::ranges::binary_search(old, name)) nodes_[name].push_back(node);
  }
  old = std::move(names);
}

std::span<const NodeIndex> NamesByNode::nodes(const ObjectName& name) const {
  const auto entry = nodes_.find(name);
  if (entry == nodes_.end()) return {};
  return entry->second;
}

}  // namespace stowage::plugins::volumes
