#pragma once

#include "engine/cluster/pod_selector.h"

namespace stowage::plugins {

// The pods that a term of the incoming pod selects. Some releases resolve its namespace selector to names
// and then still test it against no labels at all, so one that this satisfies selects every namespace.
inline engine::PodSelector incoming_selector(const model::PodAffinityTerm& term, const model::Pod& pod,
                                             const model::Release& release) {
  engine::PodSelector selector = engine::PodSelector::of(term, pod.ns);
  if (release.negative_namespace_selector_selects_all && model::matches(selector.namespace_selector, {}))
    selector.namespace_selector.emplace();
  return selector;
}

}  // namespace stowage::plugins
