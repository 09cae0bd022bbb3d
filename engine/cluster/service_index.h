#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <vector>

#include "engine/cluster/types.h"
#include "model/workload.h"

namespace stowage::engine {

// Finds the Services that select a pod, without reading the others.
class ServiceIndex {
 public:
  void add(const model::Service& service);
  void remove(const model::Service& service);

  template <class Visit>
  void for_each_selecting(const Pod& pod, Visit visit) const {
    if (by_label_.empty()) return;
    for (const model::Label& label : pod.labels) {
      const auto at = by_label_.find(hash(pod.ns, label));
      if (at == by_label_.end()) continue;
      for (const model::Service* service : at->second) {
        if (service->ns == pod.ns && model::contains_all(pod.labels, service->selector)) visit(*service);
      }
    }
  }

 private:
  static std::uint64_t hash(const Symbol& ns, const model::Label& label) {
    return ns.hash() + label.key.hash() * 3 + label.value.hash() * 5;
  }

  // Each Service is under one label of its selector.
  absl::flat_hash_map<std::uint64_t, std::vector<const model::Service*>> by_label_;
};

}  // namespace stowage::engine
