#include "plugins/named_nodes.h"

#include <algorithm>

namespace stowage::plugins {

std::optional<std::vector<model::Symbol>> named_nodes(const model::PodSpec& spec) {
  if (!spec.affinity || !spec.affinity->node.required || spec.affinity->node.required->terms.empty())
    return std::nullopt;
  std::vector<model::Symbol> names;
  for (const model::NodeSelectorTerm& term : spec.affinity->node.required->terms) {
    std::optional<std::vector<model::Symbol>> common;
    for (const model::Requirement& field : term.match_fields) {
      if (field.key != "metadata.name" || field.op != model::Operator::In) continue;
      if (!common) common = field.values;
      std::erase_if(*common, [&](const model::Symbol& name) {
        return std::find(field.values.begin(), field.values.end(), name) == field.values.end();
      });
    }
    if (!common) return std::nullopt;
    names.insert(names.end(), common->begin(), common->end());
  }
  return names;
}

}  // namespace stowage::plugins
