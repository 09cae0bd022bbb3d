#include "engine/cluster/service_index.h"

#include <algorithm>

namespace stowage::engine {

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

}  // namespace stowage::engine
