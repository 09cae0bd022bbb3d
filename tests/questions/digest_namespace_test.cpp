#include <doctest/doctest.h>

#include "tests/questions/manifests.h"

namespace stowage::questions_test {

TEST_CASE("a miss names the pod that anti-affinity selects by its namespace's labels") {
  const Shape web = {.spec =
                         "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
                         "[{topologyKey: zone, labelSelector: {matchLabels: {app: db}}, "
                         "namespaceSelector: {matchLabels: {team: shop}}}]}}"};
  const Loaded loaded(
      "---\n{apiVersion: v1, kind: Namespace, metadata: {name: default, labels: {team: shop}}}\n" +
      node("a", 4, "zone: z") + pod("db", "a", {.app = "db"}) + pod("web", "", web));
  const std::vector<Digest::Lack> lacks = digest(loaded.cluster.explain("default/web")).misses.at(0).lacks;
  REQUIRE(lacks.size() == 1);
  CHECK(lacks[0].holders.at(0).pod == "default/db");
}

}  // namespace stowage::questions_test
