#pragma once

#include "engine/cluster/pod_selector.h"

namespace stowage::plugins {

// The pods that a term of the incoming pod selects. Upstream resolves its namespace selector to names and
// then still tests it against no labels at all, so one that this satisfies selects every namespace.
inline engine::PodSelector incoming_selector(const model::PodAffinityTerm& term, const model::Pod& pod) {
  engine::PodSelector selector = engine::PodSelector::of(term, pod.ns);
  if (model::matches(selector.namespace_selector, {})) selector.namespace_selector.emplace();
  return selector;
}

}  // namespace stowage::plugins
