#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "plugins/volumes/names_by_node.h"

namespace stowage::plugins::volumes {

// The nodes from which some storage can be used: those whose labels match any of the terms.
struct Reach {
  std::vector<model::LabelSelector> terms;

  static Reach everywhere() { return {{model::LabelSelector{}}}; }
  // Upstream tests a volume's affinity on labels alone, so `matchFields` always pass.
  static Reach of(const std::optional<model::NodeSelector>& affinity);
  static Reach of(const model::StorageClass& storage_class);

  bool is_everywhere() const;
  bool includes(const model::Node& node) const;
  bool operator==(const Reach&) const = default;
};

// Finds the few nodes that local storage can reach, without a look at the others.
class NodeLocator {
 public:
  static constexpr std::size_t kFew = 32;

  void catch_up(const Cluster& cluster);
  // Moves when earlier answers no longer hold.
  std::uint64_t generation() const { return generation_; }
  // In index order, and perhaps with some that it does not reach. Nothing if they may be more than kFew.
  std::optional<std::vector<NodeIndex>> locate(const Cluster& cluster, const Reach& reach);

 private:
  struct LabelIndex {
    std::vector<std::optional<Symbol>> values;  // By node.
    std::unordered_map<Symbol, std::vector<NodeIndex>, model::SymbolHash> nodes;
  };
  const LabelIndex& index_of(const Cluster& cluster, const Symbol& key);
  std::optional<std::vector<NodeIndex>> locate(const Cluster& cluster, const model::Requirement& requirement);
  bool is_relabelled(const engine::NodeRecord& record) const;

  JournalReader edited_nodes_;
  std::unordered_map<Symbol, LabelIndex, model::SymbolHash> keys_;
  std::uint64_t generation_ = 0;
};

}  // namespace stowage::plugins::volumes
