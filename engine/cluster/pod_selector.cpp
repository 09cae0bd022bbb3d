#include "engine/cluster/pod_selector.h"

#include <algorithm>

namespace stowage::engine {

PodSelector PodSelector::of(const model::PodAffinityTerm& term, const Symbol& owner_ns) {
  PodSelector selector{term.label_selector, term.namespaces, term.namespace_selector};
  if (term.namespaces.empty() && !term.namespace_selector) selector.namespaces = {owner_ns};
  return selector;
}

bool PodSelector::selects_namespace(const Symbol& ns, const model::ObjectStore& objects) const {
  if (namespace_selector->requirements.empty()) return true;
  const model::Object* object = objects.find(Kind::Namespace, {}, ns);
  return object != nullptr ? namespace_selector->matches(object->labels)
                           : namespace_selector->matches(objects.namespace_labels(ns));
}

const model::Requirement* sole_exception(const LabelSelector& selector) {
  const auto is_exception = [](const model::Requirement& one) {
    return one.op == model::Operator::NotIn && one.values.size() == 1;
  };
  if (std::ranges::count_if(selector.requirements, is_exception) != 1) return nullptr;
  return &*std::ranges::find_if(selector.requirements, is_exception);
}

}  // namespace stowage::engine
