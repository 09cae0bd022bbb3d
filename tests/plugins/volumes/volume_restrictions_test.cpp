#include <doctest/doctest.h>

#include "tests/plugins/volumes/storage_builders.h"

namespace stowage::testing::storage {
namespace {

constexpr const char* kClaimInUse =
    "node(s) unavailable due to PersistentVolumeClaim with ReadWriteOncePod access mode already in-use by "
    "another pod";

TEST_CASE("VolumeRestrictions keeps apart inline disks that cannot be shared") {
  using enum Source::Type;
  const auto disk = [](Source::Type type, Symbol id, bool read_only = false) {
    return Source{.type = type, .read_only = read_only, .id = std::move(id)};
  };
  const auto rbd = [](Symbol pool, std::vector<Symbol> monitors, bool read_only = false) {
    return Source{.type = RBD,
                  .read_only = read_only,
                  .id = "image",
                  .pool = std::move(pool),
                  .monitors = std::move(monitors)};
  };
  const struct {
    std::string name;
    Source resident, incoming;
    bool clash;
  } rows[] = {
      {"one EBS volume, even read-only", disk(AWSElasticBlockStore, "v", true),
       disk(AWSElasticBlockStore, "v", true), true},
      {"two EBS volumes", disk(AWSElasticBlockStore, "v"), disk(AWSElasticBlockStore, "w"), false},
      {"one id, two types", disk(AWSElasticBlockStore, "v"), disk(GCEPersistentDisk, "v"), false},
      {"GCE, one writer", disk(GCEPersistentDisk, "v", true), disk(GCEPersistentDisk, "v"), true},
      {"GCE, two readers", disk(GCEPersistentDisk, "v", true), disk(GCEPersistentDisk, "v", true), false},
      {"iSCSI, one writer", disk(ISCSI, "v"), disk(ISCSI, "v", true), true},
      {"iSCSI, two readers", disk(ISCSI, "v", true), disk(ISCSI, "v", true), false},
      {"RBD, a monitor in common", rbd("p", {"a", "b"}), rbd("p", {"b", "c"}), true},
      {"RBD, other monitors", rbd("p", {"a"}), rbd("p", {"b"}), false},
      {"RBD, another pool", rbd("p", {"a"}), rbd("q", {"a"}), false},
      {"RBD, two readers", rbd("p", {"a"}, true), rbd("p", {"a"}, true), false},
      {"Cinder is not restricted", disk(Cinder, "v"), disk(Cinder, "v"), false},
  };
  for (const auto& row : rows) {
    CAPTURE(row.name);
    Fixture fixture;
    fixture.add(TestNode("a")).add(TestNode("b")).add(TestPod("old").volume(row.resident).on("a"));
    const TestPod pod = TestPod("new").volume(row.incoming);
    CHECK(fixture.feasible(pod) == (row.clash ? "b" : "a b"));
    CHECK(fixture.reasons(pod, "a") == (row.clash ? "node(s) had no available disk" : ""));
  }
}

TEST_CASE("a ReadWriteOncePod claim serves one pod in the whole cluster") {
  const struct {
    std::string name;
    TestPod other;
    bool in_use;
  } rows[] = {
      {"a pod on a node", TestPod("old").claim("data").on("a"), true},
      {"a terminating pod", TestPod("old").claim("data").on("a").terminating(), true},
      {"a pod on an unknown node", TestPod("old").claim("data").on("gone"), false},
      {"a waiting pod", TestPod("old").claim("data"), false},
      {"a nominee, as the filter is skipped", TestPod("old").claim("data").nominated("a"), false},
      {"a pod in another namespace", TestPod("old").ns("shop").claim("data").on("a"), false},
  };
  for (const auto& row : rows) {
    CAPTURE(row.name);
    Fixture fixture;
    add_bound(fixture.add(TestNode("a")).add(TestNode("b")).add(row.other), TestVolume("data"), true);
    CHECK(fixture.feasible(TestPod("new").claim("data")) == (row.in_use ? "" : "a b"));
    CHECK(fixture.reasons(TestPod("new").claim("data"), "b") == (row.in_use ? kClaimInUse : ""));
  }
}

TEST_CASE("the holder of a ReadWriteOncePod claim can be preempted, and no other pod") {
  Fixture fixture;
  add_bound(fixture.add(TestNode("a")).add(TestNode("b")), TestVolume("data"), true);
  fixture.add(TestPod("idle").on("a")).add(TestPod("neighbour").on("b"));
  fixture.add(TestPod("holder").claim("data").on("b"));
  const Outcome first = fixture.place(TestPod("first").claim("data").priority(5));
  CHECK(first.node == "b");
  CHECK(first.victims == "holder");
  CHECK(fixture.place(TestPod("second").claim("data").priority(5)).status == engine::Status::unschedulable);
}

TEST_CASE("a nominee's disk holds its node") {
  const Source disk{.type = Source::Type::GCEPersistentDisk, .id = "disk"};
  Fixture fixture;
  fixture.add(TestNode("a")).add(TestNode("b")).add(TestPod("nominee").volume(disk).nominated("a"));
  CHECK(fixture.feasible(TestPod("new").volume(disk)) == "b");
}

}  // namespace
}  // namespace stowage::testing::storage
