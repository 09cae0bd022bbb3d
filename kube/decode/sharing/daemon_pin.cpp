#include "kube/decode/sharing/daemon_pin.h"

#include <algorithm>

namespace stowage::kube {
namespace {

constexpr const char* kPlaceholder = "(its own node)";  // No node can have this name.

void rename_pinned_node(model::Pod& pod, const model::Symbol& from, const model::Symbol& to) {
  if (!pod.spec->affinity || !pod.spec->affinity->node.required) return;
  model::NodeSelector required = *pod.spec->affinity->node.required;
  for (model::NodeSelectorTerm& term : required.terms) {
    for (model::Requirement& field : term.match_fields) std::ranges::replace(field.values, from, to);
  }
  if (required == *pod.spec->affinity->node.required) return;
  auto affinity = std::make_shared<model::Affinity>(*pod.spec->affinity);
  affinity->node.required = std::move(required);
  pod.spec.edit().affinity = std::move(affinity);
}

}  // namespace

void leave_out_pin(model::Pod& pod) { rename_pinned_node(pod, pod.node_name, kPlaceholder); }
void restore_pin(model::Pod& pod) { rename_pinned_node(pod, kPlaceholder, pod.node_name); }

}  // namespace stowage::kube
