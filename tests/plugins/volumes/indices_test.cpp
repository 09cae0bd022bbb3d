#include <doctest/doctest.h>

#include <string>

#include "tests/plugins/volumes/storage_builders.h"
#include "tests/support/seeds.h"

namespace stowage::testing::storage {
namespace {

// Makes random storage objects and pods out of few names, so that they replace and meet each other.
class StorageDice {
 public:
  // Zone x has too many nodes to count as local, and zone y has not.
  static constexpr int kNodes = 40;

  explicit StorageDice(std::uint64_t seed) : random(seed) {}

  Symbol name(const char* prefix, int count) {
    return Symbol(prefix + std::to_string(random.between(0, count - 1)));
  }
  // Most things happen on a few nodes.
  Symbol host() { return name("n", random.percent(80) ? 4 : kNodes); }
  Symbol zone() { return random.pick({"x", "y"}); }
  std::string_view size() { return random.pick({"1Gi", "2Gi", "3Gi"}); }

  TestNode node(const Symbol& host) { return TestNode(host.view()).zone(random.percent(90) ? "x" : "y"); }

  model::ObjectRef object() {
    switch (random.between(0, 11)) {
      case 0:
        return csi_node(host(), kDriver, random.between(0, 3));
      case 1:
        return attachment(name("at", 4), name("pv", 16), host());
      case 2:
        return capacity(name("room", 4), "lvm",
                        random.percent(50) ? selector(kHostKey, host()) : selector(kZoneKey, zone()), size());
      case 3:
        return node(host()).build();
      case 4:
      case 5:
      case 6:
        return claim(name("claim", 10));
      default:
        return volume();
    }
  }

  TestVolume volume() {
    TestVolume volume = TestVolume(name("pv", 16).view()).size(size());
    if (random.percent(50)) volume.on(host());
    if (random.percent(40)) volume.in_zone(zone());
    if (random.percent(10)) volume.promised_to(name("claim", 10));
    return volume;
  }

  TestClaim claim(const Symbol& claim_name) {
    TestClaim claim =
        TestClaim(claim_name.view()).size(size()).of_class(random.pick({"pool", "pool", "lvm"}));
    if (random.percent(25)) claim.bound_to(name("pv", 16));
    if (random.percent(10)) claim.once_per_pod();
    return claim;
  }

  TestPod pod(int serial) {
    TestPod pod = TestPod("pod-" + std::to_string(serial)).priority(random.between(0, 1));
    for (int count = random.between(1, 2); count > 0; --count) pod.claim(name("claim", 10));
    if (random.percent(20)) pod.volume({.type = Source::Type::GCEPersistentDisk, .id = name("disk", 2)});
    return pod;
  }

  Random random;
};

std::string summary(const Outcome& outcome) {
  return outcome.node + " " + std::to_string(outcome.decision.feasible_nodes) + " " + outcome.victims + " " +
         outcome.message;
}

TEST_CASE("the volume indices and columns follow every change") {
  for (const std::uint64_t seed : seeds(8)) {
    CAPTURE(seed);
    StorageDice dice(seed);
    Fixture kept;
    kept.add(delayed_class("pool")).add(delayed_class("lvm", kDriver)).add(driver_with_capacity(kDriver));
    for (int i = 0; i < StorageDice::kNodes; ++i) kept.add(dice.node(Symbol("n" + std::to_string(i))));
    for (int i = 0; i < 10; ++i) kept.add(dice.claim(Symbol("claim" + std::to_string(i))));
    for (int i = 0; i < 30; ++i) kept.add(dice.object());

    for (int step = 0; step < 120; ++step) {
      CAPTURE(step);
      const model::ObjectRef object = dice.object();
      if (dice.random.percent(85)) {
        kept.add(object);
      } else {
        kept.cluster().remove(object->kind, object->ns, object->name);
      }
      kept.cluster().remove(model::Kind::Pod, "default", dice.name("pod-", step + 1));

      Fixture fresh(default_configuration(), {.use_cache = false});
      for (const engine::Change& change : kept.cluster().contents()) fresh.cluster().apply(change);
      const TestPod pod = dice.pod(step);
      REQUIRE(kept.feasible(pod) == fresh.feasible(pod));
      REQUIRE(summary(dice.random.percent(50) ? kept.place(pod) : kept.trial(pod)) ==
              summary(fresh.place(pod)));
    }
  }
}

}  // namespace
}  // namespace stowage::testing::storage
