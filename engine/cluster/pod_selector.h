#pragma once

#include <optional>
#include <vector>

#include "engine/cluster/records.h"
#include "model/object_store.h"

namespace stowage::engine {

// Picks pods by their labels and namespace.
struct PodSelector {
  // `owner_ns` stands in if the term names no namespace.
  static PodSelector of(const model::PodAffinityTerm& term, const Symbol& owner_ns);

  bool matches(const Pod& pod, const model::ObjectStore& objects) const {
    return covers(pod.ns, objects) && model::matches(labels, pod.labels);
  }
  // For a pod that may be on a node.
  bool matches(const PodRecord& pod, const model::ObjectStore& objects) const {
    return covers(pod.pod->ns, objects) && labels && pod.is_selected_by(*labels);
  }
  bool covers(const Symbol& ns, const model::ObjectStore& objects) const {
    for (const Symbol& named : namespaces) {
      if (named == ns) return true;
    }
    return namespace_selector && selects_namespace(ns, objects);
  }
  void write(KeyWriter& key) const { key.write(labels, namespaces, namespace_selector); }

  std::optional<LabelSelector> labels;  // Null matches nothing.
  std::vector<Symbol> namespaces;
  std::optional<LabelSelector> namespace_selector;  // Selects further namespaces.

 private:
  bool selects_namespace(const Symbol& ns, const model::ObjectStore& objects) const;
};

// The requirement `key NotIn (value)`, as `mismatchLabelKeys` adds it, if the selector has just one such.
// Selectors that differ only in that value select nearly the same pods, which are best counted once.
const model::Requirement* sole_exception(const LabelSelector& selector);

}  // namespace stowage::engine
