#include "model/node_zone.h"

#include <doctest/doctest.h>

namespace stowage::model {
namespace {

TEST_CASE("a node's zone label comes before its beta label") {
  Node node;
  CHECK(zone_of(node).empty());
  node.labels = {{"failure-domain.beta.kubernetes.io/zone", "old"}};
  CHECK(zone_of(node).view() == "old");
  node.labels = {{"failure-domain.beta.kubernetes.io/zone", "old"}, {"topology.kubernetes.io/zone", "new"}};
  CHECK(zone_of(node).view() == "new");
}

}  // namespace
}  // namespace stowage::model
