#include "kube/decode/sharing/pod_spec_interner.h"

namespace stowage::kube {
namespace {

// Hashes only the fields in which specs usually differ. Two specs that differ only elsewhere get the same
// table entry and replace each other in it, which costs memory but is never wrong.
void write_outline(const model::PodSpec& spec, model::KeyWriter& key) {
  for (const model::Container& container : spec.containers) {
    key.write(container.name.hash(), container.image.hash(), container.resources.requests);
  }
  key.write(spec.node_selector, spec.priority, spec.tolerations.size());
  for (const model::Volume& volume : spec.volumes) key.write(volume.source.id.hash());
  for (const auto& constraint : spec.topology_spread_constraints) key.write(constraint.label_selector);
  if (const model::Affinity* affinity = spec.affinity.get()) {
    key.write(affinity->node.required, affinity->pod.required, affinity->pod.preferred,
              affinity->pod_anti.required, affinity->pod_anti.preferred);
  }
}

}  // namespace

void PodSpecInterner::intern(model::Pod& pod) {
  key_.clear();
  write_outline(*pod.spec, key_);
  if (by_hash_.size() == kMostKept) by_hash_.clear();
  const auto [entry, is_new] = by_hash_.try_emplace(engine::KeyHash()(key_.bytes()), pod.spec);
  if (is_new) return;
  model::Shared<model::PodSpec>& known = entry->second;
  if (known->affinity && pod.spec->affinity && *known->affinity == *pod.spec->affinity) {
    pod.spec.edit().affinity = known->affinity;
  }
  if (*known == *pod.spec) {
    pod.spec = known;
  } else {
    known = pod.spec;
  }
}

}  // namespace stowage::kube
