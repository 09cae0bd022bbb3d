#include "model/pod.h"

namespace stowage::model {

std::vector<Symbol> merged_label_keys(const PodSpec& spec) {
  std::vector<Symbol> keys;
  const auto add = [&](const std::vector<Symbol>& more) {
    keys.insert(keys.end(), more.begin(), more.end());
  };
  for (const auto& constraint : spec.topology_spread_constraints) add(constraint.match_label_keys);
  if (!spec.affinity) return keys;
  for_each_affinity_term(*spec.affinity, [&](const PodAffinityTerm& term) {
    add(term.match_label_keys);
    add(term.mismatch_label_keys);
  });
  return keys;
}

RequiredNodeAffinity::RequiredNodeAffinity(const PodSpec& spec) : labels_(spec.node_selector) {
  if (spec.affinity && spec.affinity->node.required) selector_ = spec.affinity->node.required->well_formed();
}

bool RequiredNodeAffinity::matches(const Node& node) const {
  return contains_all(node.labels, labels_) && (!selector_ || selector_->matches(node));
}

}  // namespace stowage::model
