#include <doctest/doctest.h>

#include "tests/plugins/volumes/storage_builders.h"

namespace stowage::testing::storage {
namespace {

constexpr const char* kWrongNode = "node(s) didn't match PersistentVolume's node affinity";
constexpr const char* kNoVolume = "node(s) didn't find available persistent volumes to bind";
constexpr const char* kNoRoom = "node(s) did not have enough free storage";

// The node `a` is in zone x, and `b` in zone y. The class `pool` cannot provision.
struct TwoZones : Fixture {
  TwoZones() { add(TestNode("a").zone("x")).add(TestNode("b").zone("y")).add(delayed_class("pool")); }

  const model::PersistentVolumeClaim& claim(const Symbol& name) {
    return *cluster().objects().find<model::PersistentVolumeClaim>("default", name);
  }
};

TEST_CASE("VolumeBinding refuses a pod whose claim cannot be used") {
  const TestPod by_name = TestPod("new").claim("data");
  const TestPod ephemeral = TestPod("new").uid("1").volume({.type = Source::Type::Ephemeral});
  const std::string immediate = "pod has unbound immediate PersistentVolumeClaims";
  const struct {
    TestPod pod;
    TestClaim claim;
    std::string message;
  } rows[] = {
      {by_name, TestClaim("other"), "persistentvolumeclaim \"data\" not found"},
      {by_name, TestClaim("data").bound_to("pv").with([](auto& c) { c.phase = decltype(c.phase)::Lost; }),
       R"(persistentvolumeclaim "data" bound to non-existent persistentvolume "pv")"},
      {by_name, TestClaim("data").with([](auto& c) { c.terminating = true; }),
       "persistentvolumeclaim \"data\" is being deleted"},
      {by_name, TestClaim("data").of_class("unknown"), immediate},
      {by_name, TestClaim("data").annotation("volume.beta.kubernetes.io/storage-class", ""), immediate},
      {by_name, TestClaim("data").with([](auto& c) { c.volume_name = "pv"; }), immediate},
      {ephemeral, TestClaim("other"),
       "waiting for ephemeral volume controller to create the persistentvolumeclaim \"new-volume-0\""},
      {ephemeral, TestClaim("new-volume-0").owned_by("new", "2"),
       "PVC default/new-volume-0 was not created for pod default/new (pod is not owner)"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.message);
    TwoZones fixture;
    CHECK(fixture.add(row.claim).place(row.pod).message ==
          "0/2 nodes are available: " + row.message + ". not found");
  }
}

TEST_CASE("a bound volume confines its pod") {
  const struct {
    std::string name;
    TestVolume volume;
    std::string nodes;
  } rows[] = {
      {"no affinity", TestVolume("data"), "a b"},
      {"a host", TestVolume("data").on("b"), "b"},
      {"either term", TestVolume("data").on("b").in_zone("x"), "a b"},
      {"a negation", TestVolume("data").reaches(node_term({not_in(kZoneKey, {"x"})})), "b"},
      {"fields always pass", TestVolume("data").reaches(node_named("b")), "a b"},
      {"an empty term", TestVolume("data").reaches({}), ""},
  };
  for (const auto& row : rows) {
    CAPTURE(row.name);
    TwoZones fixture;
    add_bound(fixture, row.volume);
    CHECK(fixture.feasible(TestPod("new").claim("data")) == row.nodes);
    CHECK(fixture.reasons(TestPod("new").claim("data"), "a") == (row.nodes == "a b" ? "" : kWrongNode));
  }
}

TEST_CASE("a migrated node is asked for the driver's zone label") {
  const Source ebs{.type = Source::Type::AWSElasticBlockStore, .id = "vol-1"};
  const struct {
    std::string name;
    TestVolume volume;
    std::string nodes;
  } rows[] = {
      {"from the affinity", TestVolume("data").source(ebs).in_zone("x"), "migrated plain"},
      {"from a beta affinity", TestVolume("data").source(ebs).reaches(node_term({in(kBetaZoneKey, {"x"})})),
       "migrated"},
      {"from the label", TestVolume("data").source(ebs).label(kZoneKey, "x__y"), "migrated plain"},
      {"no zone", TestVolume("data").source(ebs), "migrated plain unlabelled"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.name);
    Fixture fixture;
    fixture.add(TestNode("plain").zone("x")).add(TestNode("unlabelled").zone("x"));
    fixture.add(TestNode("migrated").label("topology.ebs.csi.aws.com/zone", "x"));
    for (const char* name : {"migrated", "unlabelled"}) {
      fixture.add(csi_node(name, "ebs.csi.aws.com", {}, "kubernetes.io/aws-ebs"));
    }
    add_bound(fixture, row.volume);
    CHECK(fixture.feasible(TestPod("new").claim("data")) == row.nodes);
  }
}

TEST_CASE("a delayed claim takes the smallest volume that suits it") {
  const TestClaim claim = TestClaim("data").size("2Gi").with(
      [](auto& c) { c.selector = selector_of({not_in("speed", {"slow"})}); });
  const auto rival = [] { return TestVolume("rival").size("2Gi"); };
  const struct {
    std::string name;
    TestVolume rival;
    bool wins;
  } rows[] = {
      {"smaller", rival(), true},
      {"local and smaller", rival().on("a"), true},
      {"equal, with a later name", rival().size("3Gi"), false},
      {"too small", rival().size("2047Mi"), false},
      {"elsewhere", rival().on("b"), false},
      {"not selected", rival().label("speed", "slow"), false},
      {"another class", rival().with([](auto& v) { v.storage_class_name = "other"; }), false},
      {"another access mode", rival().with([](auto& v) { v.access_modes = model::kReadOnlyMany; }), false},
      {"a block device", rival().with([](auto& v) { v.volume_mode = model::VolumeMode::Block; }), false},
      {"other attributes", rival().with([](auto& v) { v.volume_attributes_class_name = "gold"; }), false},
      {"being deleted", rival().with([](auto& v) { v.terminating = true; }), false},
      {"released", rival().with([](auto& v) { v.phase = decltype(v.phase)::Released; }), false},
      {"promised to another", rival().promised_to("other"), false},
      {"promised to a namesake", rival().promised_to("data", "old-uid"), false},
      {"promised, though larger and not selected",
       rival().size("9Gi").label("speed", "slow").promised_to("data"), true},
  };
  for (const auto& row : rows) {
    CAPTURE(row.name);
    TwoZones fixture;
    fixture.add(claim).add(row.rival).add(TestVolume("plain").size("3Gi"));
    REQUIRE(fixture.place(TestPod("new").claim("data").node_selector(kHostKey, "a")).node == "a");
    CHECK(fixture.claim("data").volume_name.str() == (row.wins ? "rival" : "plain"));
  }
}

TEST_CASE("a volume that is promised to the claim rules out all others") {
  TwoZones fixture;
  fixture.add(TestClaim("data")).add(TestVolume("free")).add(TestVolume("own").on("b").promised_to("data"));
  CHECK(fixture.feasible(TestPod("new").claim("data")) == "b");
}

TEST_CASE("the claims of a pod choose smallest first, and each volume serves one") {
  TwoZones fixture;
  fixture.add(TestClaim("large").size("2Gi")).add(TestClaim("small")).add(TestClaim("third"));
  fixture.add(TestVolume("two").size("2Gi")).add(TestVolume("three").size("3Gi").on("b"));
  const TestPod pod = TestPod("new").claim("large").claim("small");
  CHECK(fixture.reasons(pod, "a") == kNoVolume);

  const Outcome outcome = fixture.place(pod);
  REQUIRE(outcome.node == "b");
  CHECK(outcome.decision.details->reserved.size() == 4);
  CHECK(fixture.claim("small").volume_name.str() == "two");
  CHECK(fixture.claim("large").volume_name.str() == "three");
  CHECK(fixture.feasible(TestPod("next").claim("third")).empty());
  CHECK(fixture.reasons(TestPod("next").claim("large").claim("third"), "a") ==
        std::string(kWrongNode) + ", " + kNoVolume);
}

TEST_CASE("a claim without a volume is provisioned where class and capacity allow") {
  const LabelSelector zone_x = selector(kZoneKey, "x");
  const model::ObjectRef anywhere = delayed_class("pool", kDriver);
  const model::ObjectRef tracked = driver_with_capacity(kDriver);
  const struct {
    std::string name;
    std::vector<model::ObjectRef> objects;
    std::string on_a, on_b;
  } rows[] = {
      {"no provisioner", {}, kNoVolume, kNoVolume},
      {"anywhere", {anywhere}, "", ""},
      {"allowed topologies", {delayed_class("pool", kDriver, {zone_x})}, "", kNoVolume},
      {"selected already", {anywhere, TestClaim("data").annotation(kSelectedNodeKey, "b")}, kNoVolume, ""},
      {"capacity that is not tracked", {anywhere, capacity("c", "pool", zone_x, "1Mi")}, "", ""},
      {"just enough", {anywhere, tracked, capacity("c", "pool", zone_x, "1Gi")}, "", kNoRoom},
      {"too little", {anywhere, tracked, capacity("c", "pool", zone_x, "1023Mi")}, kNoRoom, kNoRoom},
      {"the largest volume decides",
       {anywhere, tracked, capacity("c", "pool", zone_x, "9Gi", "1Mi")},
       kNoRoom,
       kNoRoom},
      {"for another class", {anywhere, tracked, capacity("c", "other", zone_x, "1Gi")}, kNoRoom, kNoRoom},
      {"an empty topology", {anywhere, tracked, capacity("c", "pool", LabelSelector{}, "1Gi")}, "", ""},
      {"no topology", {anywhere, tracked, capacity("c", "pool", {}, "1Gi")}, kNoRoom, kNoRoom},
      {"a free volume needs no capacity", {anywhere, tracked, TestVolume("free").on("a")}, "", kNoRoom},
  };
  for (const auto& row : rows) {
    CAPTURE(row.name);
    TwoZones fixture;
    fixture.add(TestClaim("data"));
    for (const model::ObjectRef& object : row.objects) fixture.add(object);
    CHECK(fixture.reasons(TestPod("new").claim("data"), "a") == row.on_a);
    CHECK(fixture.reasons(TestPod("new").claim("data"), "b") == row.on_b);
  }
}

TEST_CASE("a provisioned claim draws later pods to its node, until the placement is rolled back") {
  TwoZones fixture;
  fixture.add(delayed_class("pool", kDriver)).add(TestClaim("data"));
  const auto before = fixture.scheduler().savepoint();
  REQUIRE(fixture.place(TestPod("first").claim("data")).node == "a");
  CHECK(fixture.feasible(TestPod("second").claim("data")) == "a");
  fixture.scheduler().rollback(before);
  CHECK(fixture.feasible(TestPod("second").claim("data")) == "a b");
}

TEST_CASE("an ephemeral volume is bound through the claim that its pod owns") {
  for (const char* uid : {"", "1"}) {
    TwoZones fixture;
    fixture.add(TestClaim("new-volume-0").owned_by("new", uid)).add(TestVolume("free").on("b"));
    CHECK(fixture.place(TestPod("new").uid(uid).volume({.type = Source::Type::Ephemeral})).node == "b");
    CHECK(fixture.claim("new-volume-0").volume_name.str() == "free");
  }
}

}  // namespace
}  // namespace stowage::testing::storage
