#include "plugins/volumes/mentions.h"

#include <algorithm>
#include <utility>

namespace stowage::plugins::volumes {

std::optional<std::vector<NodeIndex>> JournalReader::advance(const Cluster& cluster,
                                                             const engine::Journal& journal) {
  const engine::Version last = std::exchange(version_, journal.version());
  if (std::exchange(epoch_, cluster.epoch()) != cluster.epoch()) return std::nullopt;
  const auto entries = journal.since(last);
  if (!entries) return std::nullopt;
  std::vector<NodeIndex> nodes(entries->begin(), entries->end());
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

std::optional<std::span<const ObjectStore::Edit>> EditReader::advance(const ObjectStore& objects) {
  const std::optional<std::uint64_t> last = std::exchange(version_, objects.version(kind_));
  return last ? objects.edits_since(kind_, *last) : std::nullopt;
}

void Mentions::reset(std::size_t node_count) {
  names_.assign(node_count, {});
  nodes_.clear();
}

void Mentions::set(NodeIndex node, std::vector<ObjectName> names) {
  std::ranges::sort(names);
  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::vector<ObjectName>& old = names_[raw(node)];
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

std::span<const NodeIndex> Mentions::nodes(const ObjectName& name) const {
  const auto entry = nodes_.find(name);
  if (entry == nodes_.end()) return {};
  return entry->second;
}

}  // namespace stowage::plugins::volumes
