#include "model/pod.h"

namespace stowage::model {

RequiredNodeAffinity::RequiredNodeAffinity(const PodSpec& spec) : labels_(spec.node_selector) {
  if (spec.affinity && spec.affinity->node.required) selector_ = spec.affinity->node.required->well_formed();
}

bool RequiredNodeAffinity::matches(const Node& node) const {
  return contains_all(node.labels, labels_) && (!selector_ || selector_->matches(node));
}

}  // namespace stowage::model
