#pragma once

#include "engine/cluster/journal_reader.h"
#include "engine/cluster/selector_index.h"
#include "model/workload.h"

namespace stowage::plugins {

// Finds the Services that select a pod, without reading the others.
class ServiceIndex {
 public:
  void catch_up(const model::ObjectStore& objects);

  template <class Visit>
  void for_each_selecting(const model::Pod& pod, Visit visit) const {
    by_selector_.for_each_candidate(pod.ns, pod.labels, [&](const model::Service* service) {
      if (model::contains_all(pod.labels, service->selector)) visit(*service);
    });
  }

 private:
  void add(const model::Service& service);
  void remove(const model::Service& service);

  engine::EditReader edits_{model::Kind::Service};
  engine::SelectorIndex<const model::Service*> by_selector_;
};

}  // namespace stowage::plugins
