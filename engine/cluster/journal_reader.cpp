#include "engine/cluster/journal_reader.h"

#include <algorithm>
#include <utility>

namespace stowage::engine {

std::optional<std::vector<NodeIndex>> JournalReader::advance(const Cluster& cluster, const Journal& journal) {
  const Version last = std::exchange(version_, journal.version());
  if (std::exchange(epoch_, cluster.epoch()) != cluster.epoch()) return std::nullopt;
  const auto entries = journal.since(last);
  if (!entries) return std::nullopt;
  std::vector<NodeIndex> nodes(entries->begin(), entries->end());
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

std::optional<std::span<const model::ObjectStore::Edit>> EditReader::advance(
    const model::ObjectStore& objects) {
  const std::optional<std::uint64_t> last = std::exchange(version_, objects.version(kind_));
  return last ? objects.edits_since(kind_, *last) : std::nullopt;
}

}  // namespace stowage::engine
