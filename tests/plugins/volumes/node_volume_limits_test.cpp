#include <doctest/doctest.h>

#include "tests/plugins/volumes/storage_builders.h"

namespace stowage::testing::storage {
namespace {

constexpr const char* kOverLimit = "node(s) exceed max volume count";

TestPod with_claims(std::string_view name, const std::vector<Symbol>& claims) {
  TestPod pod(name);
  for (const Symbol& claim : claims) pod.claim(claim);
  return pod;
}

TEST_CASE("NodeVolumeLimits counts the distinct volumes of a driver") {
  const struct {
    std::string name;
    std::optional<std::int32_t> limit;
    std::vector<Symbol> resident, attached, incoming;
    bool fits;
  } rows[] = {
      {"up to the limit", 2, {"x"}, {}, {"y"}, true},
      {"past it", 2, {"x"}, {}, {"y", "z"}, false},
      {"no count, no limit", {}, {"x"}, {}, {"y", "z"}, true},
      {"a volume in use is not new", 1, {"x"}, {}, {"x"}, true},
      {"nothing new passes an overfull node", 1, {"x", "y"}, {}, {"x"}, true},
      {"a claim named twice", 1, {}, {}, {"x", "x"}, true},
      {"another driver", 1, {"foreign"}, {}, {"x"}, true},
      {"a resident's missing claim", 1, {"missing"}, {}, {"x"}, true},
      {"a claim yet to be provisioned", 1, {"late"}, {}, {"x"}, false},
      {"the same such claim", 1, {"late"}, {}, {"late"}, true},
      {"an attachment", 1, {}, {"x"}, {"y"}, false},
      {"attached and in use counts once", 2, {"x"}, {"x"}, {"y"}, true},
      {"only attached counts twice", 1, {}, {"x"}, {"x"}, false},
  };
  for (const auto& row : rows) {
    CAPTURE(row.name);
    Fixture fixture;
    fixture.add(TestNode("a")).add(TestNode("without-csi-node")).add(csi_node("a", kDriver, row.limit));
    for (const char* name : {"x", "y", "z"}) add_bound(fixture, TestVolume(name));
    add_bound(fixture,
              TestVolume("foreign").source({.type = Source::Type::CSI, .id = "f", .driver = "other"}));
    fixture.add(delayed_class("pool", kDriver)).add(TestClaim("late"));
    fixture.add(with_claims("old", row.resident).on("a"));
    for (const Symbol& volume : row.attached) fixture.add(attachment(volume, volume, "a"));

    const TestPod pod = with_claims("new", row.incoming);
    CHECK(fixture.feasible(pod) == (row.fits ? "a without-csi-node" : "without-csi-node"));
    CHECK(fixture.reasons(pod, "a") == (row.fits ? "" : kOverLimit));
  }
}

TEST_CASE("NodeVolumeLimits shares a column between volumes that are in use where there is room") {
  Fixture fixture;
  fixture.add(TestNode("full")).add(csi_node("full", kDriver, 1));
  fixture.add(TestNode("roomy")).add(csi_node("roomy", kDriver, 3));
  for (const char* name : {"x", "y", "z"}) add_bound(fixture, TestVolume(name));
  fixture.add(with_claims("one", {"x", "y"}).on("roomy")).add(with_claims("two", {"z"}).on("full"));

  CHECK(fixture.feasible(with_claims("new", {"x"})) == "roomy");
  const std::uint64_t misses = fixture.scheduler().cache_stats().misses;
  CHECK(fixture.feasible(with_claims("new", {"y"})) == "roomy");
  CHECK(fixture.scheduler().cache_stats().misses == misses);
  CHECK(fixture.feasible(with_claims("new", {"z"})) == "full roomy");
}

TEST_CASE("NodeVolumeLimits counts in-tree volumes under their CSI drivers") {
  using enum Source::Type;
  const struct {
    Source::Type type;
    Symbol provisioner, driver, marked;
    bool counts;
  } rows[] = {
      {AWSElasticBlockStore, "kubernetes.io/aws-ebs", "ebs.csi.aws.com", "", true},
      {GCEPersistentDisk, "kubernetes.io/gce-pd", "pd.csi.storage.gke.io", "", true},
      {AzureDisk, "kubernetes.io/azure-disk", "disk.csi.azure.com", "", true},
      {Cinder, "kubernetes.io/cinder", "cinder.csi.openstack.org", "", true},
      {Portworx, "kubernetes.io/portworx-volume", "pxd.portworx.com", "", false},
      {Portworx, "kubernetes.io/portworx-volume", "pxd.portworx.com", "x,kubernetes.io/portworx-volume",
       true},
      {AzureFile, "kubernetes.io/azure-file", "file.csi.azure.com", "kubernetes.io/azure-file", false},
      {VSphere, "kubernetes.io/vsphere-volume", "csi.vsphere.vmware.com", "", false},
  };
  for (const auto& row : rows) {
    CAPTURE(row.driver.view());
    const Source source{.type = row.type, .id = "disk"};
    Fixture fixture;
    fixture.add(TestNode("a")).add(csi_node("a", row.driver, 0, row.marked));
    add_bound(fixture, TestVolume("bound").source(source));
    fixture.add(delayed_class("pool", row.provisioner)).add(TestClaim("late"));
    const std::string expected = row.counts ? kOverLimit : "";
    CHECK(fixture.reasons(TestPod("new").volume(source), "a") == expected);
    CHECK(fixture.reasons(TestPod("new").claim("bound"), "a") == expected);
    CHECK(fixture.reasons(TestPod("new").claim("late"), "a") == expected);
  }
}

TEST_CASE("an in-tree volume and a CSI volume with its translated handle are one") {
  using enum Source::Type;
  const struct {
    Source in_tree;
    Symbol zones, driver, handle;
  } rows[] = {
      {{.type = AWSElasticBlockStore, .id = "aws://eu-west-1a/vol-1"}, "", "ebs.csi.aws.com", "vol-1"},
      {{.type = GCEPersistentDisk, .id = "d"},
       "eu-west1-a",
       "pd.csi.storage.gke.io",
       "projects/UNSPECIFIED/zones/eu-west1-a/disks/d"},
      {{.type = GCEPersistentDisk, .id = "d"},
       "eu-west1-a__eu-west1-b",
       "pd.csi.storage.gke.io",
       "projects/UNSPECIFIED/regions/eu-west1/disks/d"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.handle.view());
    Fixture fixture;
    fixture.add(TestNode("a")).add(csi_node("a", row.driver, 1)).add(TestPod("old").claim("old").on("a"));
    add_bound(fixture, TestVolume("old").source(row.in_tree).label(kZoneKey, row.zones));
    add_bound(fixture, TestVolume("same").source({.type = CSI, .id = row.handle, .driver = row.driver}));
    add_bound(fixture, TestVolume("other").source({.type = CSI, .id = "other", .driver = row.driver}));
    CHECK(fixture.feasible(TestPod("new").claim("same")) == "a");
    CHECK(fixture.feasible(TestPod("new").claim("other")).empty());
  }
}

TEST_CASE("preemption makes room under a volume limit") {
  Fixture fixture;
  fixture.add(TestNode("a")).add(csi_node("a", kDriver, 2));
  for (const char* name : {"x", "y", "z"}) add_bound(fixture, TestVolume(name));
  fixture.add(TestPod("kept").claim("x").priority(2).on("a")).add(TestPod("idle").on("a"));
  fixture.add(TestPod("evicted").claim("y").priority(1).on("a"));
  CHECK(fixture.place(TestPod("new").claim("z").priority(5)).victims == "evicted");
}

}  // namespace
}  // namespace stowage::testing::storage
