#include "plugins/pod_topology_spread/service_index.h"

namespace stowage::plugins {

void ServiceIndex::catch_up(const model::ObjectStore& objects) {
  const auto edits = edits_.advance(objects);
  if (!edits) {
    by_selector_ = {};
    objects.for_each<model::Service>([&](const model::Service& service) { add(service); });
    return;
  }
  for (const auto& [before, after] : *edits) {
    if (before) remove(static_cast<const model::Service&>(*before));
    if (after) add(static_cast<const model::Service&>(*after));
  }
}

void ServiceIndex::add(const model::Service& service) {
  if (!service.selector.empty())
    by_selector_.add(service.ns, model::LabelSelector::from_map(service.selector), &service);
}

void ServiceIndex::remove(const model::Service& service) {
  by_selector_.remove(service.ns, model::LabelSelector::from_map(service.selector), &service);
}

}  // namespace stowage::plugins
