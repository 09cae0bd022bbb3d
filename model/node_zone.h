#pragma once

#include "model/node.h"

namespace stowage::model {

// By the zone label or, without it, by the older beta label. Empty if the node has neither.
inline Symbol zone_of(const Node& node) {
  static const Symbol kZone = "topology.kubernetes.io/zone";
  static const Symbol kBetaZone = "failure-domain.beta.kubernetes.io/zone";
  const Symbol* zone = find(node.labels, kZone);
  if (zone == nullptr) zone = find(node.labels, kBetaZone);
  return zone != nullptr ? *zone : Symbol();
}

}  // namespace stowage::model
