#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "engine/scheduler.h"

namespace stowage::engine {

// Tries moves of pods by their ids, for a search that makes very many. Each pod is classified once. One pod
// at a time is in hand: it is lifted off its node, held against others, and put down.
//
// Its moves are changes to the cluster like any other, so a savepoint undoes them. While it is in use,
// nothing else may add a pod or a node, or call the scheduler.
class Probe {
 public:
  // `pods` are all that it may lift, whether they wait or not.
  Probe(Scheduler& scheduler, std::span<const PodId> pods);
  ~Probe();
  Probe(const Probe&) = delete;
  Probe& operator=(const Probe&) = delete;

  // Takes a pod off its node, if it has one, and in hand. False if the scheduler would try it on no node.
  bool lift(PodId pod);
  // Has fits() leave out one plugin, until the next lift().
  void ignore(std::string_view plugin);

  // ---- These are about the pod in hand. A plugin's error counts as "no".

  // Whether it passes the filters on a node, from which the pods of `without` are taken to be gone.
  bool fits(NodeIndex node, std::span<const PodId> without = {});
  // The node that the scheduler would choose among all, or kNoNode.
  NodeIndex best();
  // The nodes that pass those of its filters that no move can sway, such as taints and a volume's zone.
  const NodeSet& eligible();
  // Unchecked. It gets the devices that it needs there, if there are any.
  void put(NodeIndex node);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace stowage::engine
