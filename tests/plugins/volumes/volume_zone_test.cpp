#include <doctest/doctest.h>

#include "tests/plugins/volumes/storage_builders.h"

namespace stowage::testing::storage {
namespace {

TEST_CASE("VolumeZone compares the labels of volume and node") {
  constexpr const char* kRegionKey = "topology.kubernetes.io/region";
  const struct {
    std::string name;
    Labels volume, node;
    bool fits;
  } rows[] = {
      {"the same zone", {{kZoneKey, "x"}}, {{kZoneKey, "x"}}, true},
      {"another zone", {{kZoneKey, "x"}}, {{kZoneKey, "y"}}, false},
      {"one of several", {{kZoneKey, "x__y"}}, {{kZoneKey, "y"}}, true},
      {"an empty element voids the label", {{kZoneKey, "x____z"}}, {{kZoneKey, "y"}}, true},
      {"a node without such labels", {{kZoneKey, "x"}}, {}, true},
      {"a node with only a region", {{kZoneKey, "x"}}, {{kRegionKey, "r"}}, false},
      {"every label counts",
       {{kZoneKey, "x"}, {kRegionKey, "r"}},
       {{kZoneKey, "x"}, {kRegionKey, "s"}},
       false},
      {"beta falls back", {{kBetaZoneKey, "x"}}, {{kZoneKey, "x"}}, true},
      {"but only if missing", {{kBetaZoneKey, "x"}}, {{kZoneKey, "x"}, {kBetaZoneKey, "y"}}, false},
      {"and not the reverse", {{kZoneKey, "x"}}, {{kBetaZoneKey, "x"}}, false},
  };
  for (const auto& row : rows) {
    CAPTURE(row.name);
    TestNode node("a");
    node.node.labels = row.node;
    TestVolume volume("data");
    volume.volume.labels = row.volume;
    Fixture fixture;
    add_bound(fixture.add(node), volume);
    CHECK(fixture.reasons(TestPod("new").claim("data"), "a") ==
          (row.fits ? "" : "node(s) had no available volume zone"));
  }
}

TEST_CASE("a missing volume is reported by the first plugin that the profile lets see it") {
  model::Configuration configuration = default_configuration();
  const auto message = [&] {
    Fixture fixture(configuration);
    fixture.add(TestNode("a")).add(TestClaim("data").bound_to("gone"));
    const std::string whole = fixture.place(TestPod("new").claim("data")).message;
    return whole.substr(0, whole.find(". "));
  };
  CHECK(message() == "0/1 nodes are available: persistentvolume \"gone\" not found");
  std::erase(configuration.profiles[0].pre_filter, "VolumeZone");
  CHECK(
      message() ==
      "0/1 nodes are available: 1 node(s) unavailable due to one or more pvc(s) bound to non-existent pv(s)");
  std::erase(configuration.profiles[0].filter, "VolumeBinding");
  CHECK(message() == "0/1 nodes are available: 1 persistentvolume \"gone\" not found");
}

}  // namespace
}  // namespace stowage::testing::storage
