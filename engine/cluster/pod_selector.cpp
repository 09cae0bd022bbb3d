#include "engine/cluster/pod_selector.h"

#include <algorithm>

namespace stowage::engine {

PodSelector PodSelector::of(const model::PodAffinityTerm& term, const Symbol& owner_ns) {
  PodSelector selector{term.label_selector, term.namespaces, term.namespace_selector};
  if (term.namespaces.empty() && !term.namespace_selector) selector.namespaces = {owner_ns};
  return selector;
}

bool PodSelector::covers(const Symbol& ns, const model::ObjectStore& objects) const {
  if (std::find(namespaces.begin(), namespaces.end(), ns) != namespaces.end()) return true;
  if (!namespace_selector) return false;
  if (namespace_selector->requirements.empty()) return true;
  const model::Object* object = objects.find(Kind::Namespace, {}, ns);
  return object != nullptr ? namespace_selector->matches(object->labels)
                           : namespace_selector->matches(objects.namespace_labels(ns));
}

}  // namespace stowage::engine
