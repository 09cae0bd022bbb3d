#include "plugins/volumes/reach.h"

#include <algorithm>

namespace stowage::plugins::volumes {
namespace {

std::optional<Symbol> label_value(const engine::NodeRecord& record, const Symbol& key) {
  const Symbol* value = record.node ? model::find(record.node->labels, key) : nullptr;
  return value ? std::optional(*value) : std::nullopt;
}

}  // namespace

Reach Reach::of(const std::optional<model::NodeSelector>& affinity) {
  if (!affinity) return everywhere();
  Reach reach;
  for (const model::NodeSelectorTerm& term : affinity->terms) {
    const bool is_empty = term.match_expressions.empty() && term.match_fields.empty();
    if (!is_empty && term.is_well_formed()) reach.terms.push_back({term.match_expressions});
  }
  return reach;
}

Reach Reach::of(const model::StorageClass& storage_class) {
  if (storage_class.allowed_topologies.empty()) return everywhere();
  Reach reach{storage_class.allowed_topologies};
  std::erase_if(reach.terms, [](const model::LabelSelector& term) {
    return term.requirements.empty() ||
           !std::ranges::all_of(term.requirements, &model::Requirement::is_well_formed);
  });
  return reach;
}

bool Reach::is_everywhere() const {
  return std::ranges::any_of(terms, [](const auto& term) { return term.requirements.empty(); });
}

bool Reach::includes(const model::Node& node) const {
  return std::ranges::any_of(terms, [&](const auto& term) { return term.matches(node.labels); });
}

void NodeLocator::catch_up(const Cluster& cluster) {
  const auto edited = edited_nodes_.advance(cluster, cluster.spec_journal());
  if (edited && std::ranges::none_of(*edited, [&](NodeIndex i) { return is_relabelled(cluster.node(i)); })) {
    return;
  }
  keys_.clear();
  ++generation_;
}

bool NodeLocator::is_relabelled(const engine::NodeRecord& record) const {
  return std::ranges::any_of(keys_, [&](const auto& entry) {
    return entry.second.values[raw(record.index)] != label_value(record, entry.first);
  });
}

const NodeLocator::LabelIndex& NodeLocator::index_of(const Cluster& cluster, const Symbol& key) {
  const auto [entry, is_new] = keys_.try_emplace(key);
  LabelIndex& index = entry->second;
  if (!is_new) return index;
  for (const engine::NodeRecord* record : cluster.nodes()) {
    const std::optional<Symbol>& value = index.values.emplace_back(label_value(*record, key));
    if (value) index.nodes[*value].push_back(record->index);
  }
  return index;
}

std::optional<std::vector<NodeIndex>> NodeLocator::locate(const Cluster& cluster,
                                                          const model::Requirement& requirement) {
  if (requirement.op != model::Operator::In) return std::nullopt;
  const LabelIndex& index = index_of(cluster, requirement.key);
  std::vector<NodeIndex> nodes;
  for (const Symbol& value : requirement.values) {
    const auto found = index.nodes.find(value);
    if (found == index.nodes.end()) continue;
    if (nodes.size() + found->second.size() > kFew) return std::nullopt;
    nodes.insert(nodes.end(), found->second.begin(), found->second.end());
  }
  return nodes;
}

std::optional<std::vector<NodeIndex>> NodeLocator::locate(const Cluster& cluster, const Reach& reach) {
  std::vector<NodeIndex> nodes;
  for (const model::LabelSelector& term : reach.terms) {
    std::optional<std::vector<NodeIndex>> few;
    for (const model::Requirement& requirement : term.requirements) {
      few = locate(cluster, requirement);
      if (few) break;
    }
    if (!few || nodes.size() + few->size() > kFew) return std::nullopt;
    nodes.insert(nodes.end(), few->begin(), few->end());
  }
  std::ranges::sort(nodes);
  nodes.erase(std::unique(nodes.begin(), nodes.end()), nodes.end());
  return nodes;
}

}  // namespace stowage::plugins::volumes
