#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstdint>
#include <vector>

#include "engine/cluster/journal_reader.h"
#include "model/workload.h"

namespace stowage::plugins {

// Finds the Services that select a pod, without reading the others.
class ServiceIndex {
 public:
  void catch_up(const model::ObjectStore& objects);

  template <class Visit>
  void for_each_selecting(const model::Pod& pod, Visit visit) const {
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
  void add(const model::Service& service);
  void remove(const model::Service& service);
  static std::uint64_t hash(const model::Symbol& ns, const model::Label& label) {
    return ns.hash() + label.key.hash() * 3 + label.value.hash() * 5;
  }

  engine::EditReader edits_{model::Kind::Service};
  // Each Service is under one label of its selector.
  absl::flat_hash_map<std::uint64_t, std::vector<const model::Service*>> by_label_;
};

}  // namespace stowage::plugins
