#include "plugins/pod_topology_spread/service_index.h"

#include <algorithm>

namespace stowage::plugins {

void ServiceIndex::catch_up(const model::ObjectStore& objects) {
  const auto edits = edits_.advance(objects);
  if (!edits) {
    by_label_.clear();
    objects.for_each<model::Service>([&](const model::Service& service) { add(service); });
    return;
  }
  for (const auto& [before, after] : *edits) {
    if (before) remove(static_cast<const model::Service&>(*before));
    if (after) add(static_cast<const model::Service&>(*after));
  }
}

void ServiceIndex::add(const model::Service& service) {
  if (service.selector.empty()) return;
  const auto others = [&](const model::Label& label) {
    const auto at = by_label_.find(hash(service.ns, label));
    return at == by_label_.end() ? 0 : at->second.size();
  };
  const auto rarest =
      std::min_element(service.selector.begin(), service.selector.end(),
                       [&](const model::Label& a, const model::Label& b) { return others(a) < others(b); });
  by_label_[hash(service.ns, *rarest)].push_back(&service);
}

void ServiceIndex::remove(const model::Service& service) {
  for (const model::Label& label : service.selector) {
    const auto at = by_label_.find(hash(service.ns, label));
    if (at == by_label_.end()) continue;
    std::erase(at->second, &service);
    if (at->second.empty()) by_label_.erase(at);
  }
}

}  // namespace stowage::plugins
