#pragma once

#include "engine/cluster/counters.h"

namespace stowage::plugins {

// The pods that keep an incoming pod out of their domains: those of one counter, less those of another.
//
// Where each of many tenants avoids all others, they share the first, and the second has a tenant's own pods.
struct Occupants {
  bool are_at(const engine::NodeView& node) const {
    const auto count = [&](const engine::Counter& of) {
      return of.sums().at(node.index()) + of.shift_in(node);
    };
    return count(*all) > (excepted != nullptr ? count(*excepted) : 0);
  }
  bool are_nowhere() const {
    return all->sums().total() == (excepted != nullptr ? excepted->sums().total() : 0);
  }

  void keep_vacant(engine::NodeSet& nodes) const {
    if (excepted == nullptr || excepted->sums().total() == 0) return all->sums().keep_at_most(0, nodes);
    engine::NodeSet with_excepted = nodes;
    excepted->sums().keep_occupied(with_excepted);
    all->sums().keep_at_most(0, nodes);
    with_excepted.for_each([&](engine::NodeIndex node) {
      if (all->sums().at(node) == excepted->sums().at(node)) nodes.insert(node);
    });
  }

  // See Filter::remote_version().
  engine::Version remote_version() const {
    if (excepted != nullptr) return all->version() + excepted->version();
    return all->sums().topology().is_unique() ? all->emptiness_version() : all->version();
  }

  const engine::Counter* all;
  const engine::Counter* excepted = nullptr;  // Of the same scope, and all among `all`.
};

}  // namespace stowage::plugins
