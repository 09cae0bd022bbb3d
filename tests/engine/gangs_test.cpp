#include <doctest/doctest.h>

#include <string>

#include "model/resource_claim.h"
#include "model/workload.h"
#include "tests/support/fixture.h"
#include "tests/support/seeds.h"

namespace stowage::testing {
namespace gangs {
namespace {

using engine::Preemption;
using engine::Status;
using Pods = std::vector<TestPod>;

constexpr const char* kGroupLabel = "scheduling.x-k8s.io/pod-group";
constexpr const char* kTopologyAnnotation = "kueue.x-k8s.io/podset-required-topology";

model::ObjectRef group(std::int32_t min_member, model::Kind kind = model::Kind::PodGroup,
                       Symbol name = "job") {
  auto object = std::make_shared<model::PodGroup>(kind);
  object->ns = "default";
  object->name = std::move(name);
  object->min_member = min_member;
  return object;
}

// It takes half a node.
TestPod member(std::string_view name = "m") { return TestPod(name).cpu("2").label(kGroupLabel, "job"); }
TestPod in_one_rack(TestPod pod = member()) { return pod.annotation(kTopologyAnnotation, "rack"); }

Pods replicas(TestPod pod, int count) {
  const std::string prefix = pod.pod.name.str();
  Pods pods;
  for (int i = 0; i < count; ++i) pods.push_back(pod.name(prefix + std::to_string(i)));
  return pods;
}

// Each pod's node, or "-".
std::string nodes_of(const std::vector<Outcome>& outcomes) {
  std::string text;
  for (const Outcome& outcome : outcomes) {
    text += (text.empty() ? "" : " ") + (outcome.node.empty() ? "-" : outcome.node);
  }
  return text;
}

// A node is in the rack that its first letter names.
struct Racks : Fixture {
  explicit Racks(std::initializer_list<std::string_view> nodes) {
    for (const std::string_view name : nodes) add(TestNode(name).label("rack", Symbol(name.substr(0, 1))));
  }
  bool has_pod(const Symbol& name) { return cluster().find_pod("default", name) != nullptr; }
  std::string nomination_of(const Symbol& name) {
    const engine::NodeRecord* node = cluster().find_pod("default", name)->nominated;
    return node != nullptr ? node->name.str() : "";
  }
};

TEST_CASE("a gang is placed whole or not at all, however it is declared") {
  const TestPod plain = TestPod("m").cpu("2");
  for (const int minimum : {4, 5}) {
    const struct {
      std::string name;
      TestPod pod;
      model::ObjectRef group;
    } rows[] = {
        {"scheduler-plugins", member(), group(minimum)},
        {"Volcano", TestPod(plain).annotation("scheduling.k8s.io/group-name", "job"),
         group(minimum, model::Kind::VolcanoPodGroup)},
        {"Volcano's own key", TestPod(plain).annotation("scheduling.volcano.sh/group-name", "job"),
         group(minimum, model::Kind::VolcanoPodGroup)},
        {"older scheduler-plugins", TestPod(plain).label("pod-group.scheduling.sigs.k8s.io", "job"),
         group(minimum, model::Kind::OlderPodGroup)},
        {"older scheduler-plugins, by labels alone",
         TestPod(plain)
             .label("pod-group.scheduling.sigs.k8s.io/name", "job")
             .label("pod-group.scheduling.sigs.k8s.io/min-available", Symbol(std::to_string(minimum))),
         group(1)},
        {"KAI", TestPod(plain).annotation("pod-group-name", "job"), group(minimum, model::Kind::KaiPodGroup)},
        {"Kueue",
         TestPod(plain)
             .label("kueue.x-k8s.io/pod-group-name", "job")
             .annotation("kueue.x-k8s.io/pod-group-total-count", Symbol(std::to_string(minimum))),
         group(1)},
    };
    for (const auto& row : rows) {
      CAPTURE(row.name);
      Racks racks({"a", "b"});
      CHECK(nodes_of(racks.add(row.group).place_all(replicas(row.pod, 5))) ==
            (minimum == 4 ? "a b a b -" : "- - - - -"));
      CHECK(racks.scheduler().self_check().empty());
    }
  }
}

TestPod task(const Symbol& role) {
  return TestPod(role.view())
      .cpu("2")
      .annotation("scheduling.k8s.io/group-name", "job")
      .label("volcano.sh/task-spec", role);
}

TEST_CASE("a gang needs the minimum of each role") {
  auto roles = std::make_shared<model::PodGroup>(
      static_cast<const model::PodGroup&>(*group(3, model::Kind::VolcanoPodGroup)));
  roles->roles = {{"worker", 2}, {"leader", 1}};
  Racks racks({"a", "b"});
  racks.add(roles);
  Pods pods = replicas(task("worker"), 4);

  SUBCASE("spare members of one role do not take the room of another") {
    pods.push_back(task("leader"));
    CHECK(nodes_of(racks.place_all(pods)) == "a b b - a");
  }
  SUBCASE("nor do they stand in for it") {
    pods.push_back(task("leader").cpu("5"));
    const std::vector<Outcome> outcomes = racks.place_all(pods);
    CHECK(nodes_of(outcomes) == "- - - - -");
    CHECK(
        outcomes[0].message.starts_with("gang default/job needs 3 members, but 2 fit; the role leader lacks "
                                        "1 member. For leader: 0/2 nodes"));
  }
  SUBCASE("a role without pods is named") {
    CHECK(racks.place_all(pods)[0].message == "gang default/job lacks 1 member in the role leader");
  }
}

TEST_CASE("a PodGroup may name the topology key, or a constraint that makes its gang unknown") {
  auto kai = std::make_shared<model::PodGroup>(
      static_cast<const model::PodGroup&>(*group(3, model::Kind::KaiPodGroup)));
  const Pods pods = replicas(TestPod("m").cpu("2").annotation("pod-group-name", "job"), 3);
  Racks racks({"a1", "b1", "b2"});
  SUBCASE("topology") {
    kai->topology_key = "rack";
    CHECK(nodes_of(racks.add(kai).place_all(pods)) == "b1 b2 b1");
  }
  SUBCASE("not modelled") {
    kai->unmodelled_field = "spec.minSubGroup";
    const Outcome outcome = racks.add(kai).place_all(pods)[2];
    CHECK(outcome.status == Status::unknown);
    CHECK(outcome.message ==
          "gang default/job has a PodGroup with spec.minSubGroup, which stowage does not model");
  }
}

TEST_CASE("the pods of a Job that asks for a topology domain are a gang") {
  TestPod pod = in_one_rack(TestPod("m").cpu("2"));
  pod.pod.controller =
      std::make_shared<model::OwnerReference>(model::OwnerReference{"batch/v1", "Job", "train"});
  auto job = std::make_shared<model::Workload>(model::Kind::Job);
  job->ns = "default";
  job->name = "train";
  CHECK(nodes_of(Racks({"a1", "b1", "b2"}).add(job).place_all(replicas(pod, 3))) == "b1 b2 b1");
  CHECK(nodes_of(Racks({"a1", "b1", "b2"}).add(job).place_all(replicas(pod, 5))) == "- - - - -");
  CHECK(nodes_of(Racks({"a1", "b1", "b2"}).place_all(replicas(pod, 3))) == "a1 b1 b2");
}

TEST_CASE("gangs get the same domains in one batch, where trials are reused, as in a batch each") {
  for (const std::uint64_t seed : seeds(10)) {
    CAPTURE(seed);
    Random random(seed);
    const auto cpu = [&](int most) { return std::to_string(random.between(1, most)); };
    Fixture together;
    Fixture in_turn;
    for (int i = 0; i < 24; ++i) {
      const TestNode node =
          TestNode("n" + std::to_string(i)).cpu(cpu(16)).label("rack", Symbol(std::to_string(i % 7)));
      together.add(node);
      in_turn.add(node);
    }
    Pods all;
    std::string expected;
    for (int i = 0; i < 30; ++i) {
      const Symbol name("g" + std::to_string(i));
      const TestPod worker = in_one_rack(TestPod(name.str() + "-").label(kGroupLabel, name));
      Pods gang = replicas(TestPod(worker).cpu(cpu(2)), 2);
      gang.insert(gang.begin(), TestPod(worker).cpu(cpu(2)));
      together.add(group(3, model::Kind::PodGroup, name));
      in_turn.add(group(3, model::Kind::PodGroup, name));
      expected += (i == 0 ? "" : " ") + nodes_of(in_turn.place_all(gang));
      all.insert(all.end(), gang.begin(), gang.end());
    }
    CHECK(nodes_of(together.place_all(all)) == expected);
  }
}

TEST_CASE("a claim that all members mount leaves room for copies, unless only one pod may use it") {
  auto volume = std::make_shared<model::PersistentVolume>();
  volume->name = "data";
  auto claim = std::make_shared<model::PersistentVolumeClaim>();
  claim->ns = "default";
  claim->name = claim->volume_name = "data";
  claim->annotations = {{"pv.kubernetes.io/bind-completed", "yes"}};
  TestPod pod = in_one_rack();
  pod.spec().volumes.push_back(
      {"data", {.type = model::VolumeSource::Type::PersistentVolumeClaim, .id = "data"}});
  const auto place = [&](int members) {
    return nodes_of(Racks({"a1", "a2", "b1"})
                        .add(volume)
                        .add(claim)
                        .add(group(members))
                        .place_all(replicas(pod, members)));
  };
  CHECK(place(1) == "b1");
  CHECK(place(3) == "a1 a2 a1");
  claim->access_modes = model::kReadWriteOncePod;
  CHECK(place(1) == "a1");
  CHECK(place(2) == "- -");
}

TEST_CASE("a gang says why it cannot be placed") {
  const TestPod kueue = TestPod("m").label("kueue.x-k8s.io/pod-group-name", "job");
  const struct {
    model::ObjectRef group;
    Pods pods;
    std::string message;
  } rows[] = {
      {group(1, model::Kind::VolcanoPodGroup),
       {member()},
       "cannot be placed: its PodGroup (scheduling.x-k8s.io/v1alpha1) is missing"},
      {group(1), {kueue}, "needs a positive number in the annotation kueue.x-k8s.io/pod-group-total-count"},
      {group(1),
       {TestPod(kueue).annotation("kueue.x-k8s.io/pod-group-total-count", "2x")},
       "needs a positive number in the annotation kueue.x-k8s.io/pod-group-total-count"},
      {group(3), {member("m0"), member("m1").ns("other")}, "needs 3 members, but has 1"},
      {group(3),
       {member("m0"), member("m1").gate("wait"), member("m2").scheduler("volcano")},
       "needs 3 members, but has 1, and 1 more is gated, and 1 more is for another scheduler"},
      {group(1),
       {member().annotation(kTopologyAnnotation, "row")},
       "needs one domain of row, but no node has that label"},
      {group(7), replicas(member().never_preempts(), 7),
       "needs 7 members, but 6 fit. For m6: 0/3 nodes are available: 3 Insufficient cpu. no new claims to "
       "deallocate, preemption: not eligible due to preemptionPolicy=Never."},
      {group(5), replicas(in_one_rack().never_preempts(), 5),
       "needs 5 members in one domain, but 4 fit in rack=b, which comes closest. For m4: 0/3 nodes are "
       "available: 1 node(s) were outside the gang's domain rack=b, 2 Insufficient cpu. no new claims to "
       "deallocate, preemption: not eligible due to preemptionPolicy=Never."},
  };
  for (const auto& row : rows) {
    Racks racks({"a1", "b1", "b2"});
    const Outcome first = racks.add(row.group).place_all(row.pods)[0];
    CHECK(first.status == Status::unschedulable);
    CHECK(first.message == "gang default/job " + row.message);
  }
}

TEST_CASE("members that cannot be tried keep their own status") {
  TestPod with_claim = member("claims");
  with_claim.spec().resource_claims.push_back({.name = "gpu", .claim_name = "gpu"});
  model::ResourceClaim claim;
  claim.ns = "default";
  claim.name = "gpu";
  claim.spec = std::make_shared<model::ResourceClaimSpec>(
      model::ResourceClaimSpec{.needs_gate = "DRAConsumableCapacity"});
  const Pods pods = {member("gated").gate("wait"), member("other").scheduler("x"), with_claim, member()};
  const struct {
    int minimum;
    Status status;
  } rows[] = {{1, Status::placed}, {2, Status::unknown}, {3, Status::unschedulable}};
  for (const auto& row : rows) {
    Racks racks({"a"});
    const std::vector<Outcome> outcomes =
        racks.add(std::make_shared<model::ResourceClaim>(claim)).add(group(row.minimum)).place_all(pods);
    CHECK(outcomes[0].status == Status::gated);
    CHECK(outcomes[1].status == Status::skipped);
    CHECK(outcomes[2].status == Status::unknown);
    CHECK(outcomes[3].status == row.status);
  }
}

TEST_CASE("the minimum counts the members that run") {
  const TestPod volcano = TestPod("m").annotation("scheduling.k8s.io/group-name", "job");
  const struct {
    std::string name;
    TestPod old, incoming;
    bool counts;
  } rows[] = {
      {"running", member("old").on("a"), member(), true},
      {"terminating", member("old").on("a").terminating(), member(), false},
      {"on an unknown node", member("old").on("gone"), member(), false},
      {"waiting outside the batch", member("old"), member(), false},
      {"declared another way", TestPod(volcano).name("old").on("a"), member(), false},
      {"succeeded", member("old").on("a").phase(model::PodPhase::Succeeded), member(), false},
      {"succeeded, for Volcano", TestPod(volcano).name("old").phase(model::PodPhase::Succeeded), volcano,
       true},
      {"failed, for Volcano", TestPod(volcano).name("old").phase(model::PodPhase::Failed), volcano, false},
  };
  for (const auto& row : rows) {
    CAPTURE(row.name);
    Racks racks({"a"});
    racks.add(group(2)).add(group(2, model::Kind::VolcanoPodGroup)).add(row.old);
    CHECK(racks.place(row.incoming).node == (row.counts ? "a" : ""));
  }
}

TEST_CASE("a gang has the turn of its first member, and members beyond the minimum have their own") {
  const TestPod loner = TestPod("loner").cpu("2");
  CHECK(nodes_of(Racks({"a"}).add(group(2)).place_all({member("m0"), loner, member("m1")})) == "a - a");
  CHECK(nodes_of(Racks({"a"}).add(group(1)).place_all({member("m0"), loner, member("m1")})) == "a a -");
  CHECK(nodes_of(Racks({"a"}).add(group(2)).place_all({loner, member("m0"), member("m1")})) == "a - -");
  CHECK(nodes_of(Racks({"a"}).add(group(3)).place_all({member("m0"), member("m1"), member("m2"), loner})) ==
        "- - - a");
}

TEST_CASE("a member that does not fit is passed over if others make up the minimum") {
  for (const bool retry : {false, true}) {
    const std::vector<Outcome> outcomes = Racks({"a"}).add(group(2)).place_all(
        {member("big").cpu("9"), member("m1"), member("m2")}, {.retry = retry});
    CHECK(nodes_of(outcomes) == "- a a");
    CHECK(outcomes[0].message.starts_with("0/1 nodes are available: 1 Insufficient cpu."));
  }
}

TEST_CASE("a gang is tried again once a later pod has been placed") {
  Pods pods = replicas(member().affinity({kHostKey, selector("app", "db")}), 2);
  pods.push_back(TestPod("db").label("app", "db").node_selector(kHostKey, "b"));
  CHECK(nodes_of(Racks({"a", "b"}).add(group(2)).place_all(pods)) == "b b b");
}

TEST_CASE("a gang takes the domain that it fills best") {
  const TestPod apart = in_one_rack().anti_affinity({kHostKey, selector(kGroupLabel, "job")});
  const struct {
    std::string name;
    int minimum;
    Pods pods;
    std::string nodes;
  } rows[] = {
      {"the smallest rack", 2, replicas(in_one_rack(), 2), "d1 d1"},
      {"of equal racks, the first", 3, replicas(in_one_rack(), 3), "b1 b2 b1"},
      {"the only one that fits", 5, replicas(in_one_rack(), 5), "a1 a2 a3 a1 a2"},
      {"further members stay there", 1, replicas(in_one_rack(), 3), "d1 d1 -"},
      {"even without a minimum", 0, replicas(in_one_rack(), 3), "d1 d1 -"},
      {"members that differ", 2, {in_one_rack(member("m0")), in_one_rack(member("m1").cpu("3"))}, "b1 b2"},
      {"members that avoid each other", 2, replicas(apart, 2), "b1 b2"},
      {"one member names the key", 3, {member("m0"), in_one_rack(member("m1")), member("m2")}, "b1 b2 b1"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.name);
    Racks racks({"a1", "a2", "a3", "b1", "b2", "c1", "c2", "d1"});
    racks.add(TestNode("0-unlabelled")).add(group(row.minimum));
    CHECK(nodes_of(racks.place_all(row.pods)) == row.nodes);
    CHECK(racks.cluster().pod_count() == row.pods.size());
    CHECK(racks.scheduler().self_check().empty());
  }
}

TEST_CASE("a gang sees the room that earlier gangs have taken") {
  Racks racks({"a1", "a2", "b1"});
  Pods pods;
  for (const char* name : {"x", "y", "z"}) {
    racks.add(group(2, model::Kind::PodGroup, name));
    for (const TestPod& pod : replicas(in_one_rack(member(name).label(kGroupLabel, name)), 2))
      pods.push_back(pod);
  }
  CHECK(nodes_of(racks.place_all(pods)) == "b1 b1 a1 a2 a1 a2");
}

TEST_CASE("members that run hold the gang to their domain") {
  for (const int minimum : {1, 2}) {
    Racks racks({"a1", "b1", "b2"});
    racks.add(group(minimum)).add(in_one_rack(member("old")).on("b1"));
    CHECK(racks.place(in_one_rack()).node == "b2");
  }
}

// Each node is full of one pod: `on-a` and `on-b` of priority 0, and `on-c` of priority 9.
struct FullRacks : Racks {
  explicit FullRacks(int minimum) : Racks({"a", "b", "c"}) {
    add(group(minimum)).add(resident("a")).add(resident("b")).add(resident("c").priority(9));
  }
  static TestPod resident(const std::string& node) { return TestPod("on-" + node).cpu("4").on(Symbol(node)); }
};

TEST_CASE("nobody is evicted unless the whole gang then fits") {
  for (const Preemption mode : {Preemption::evict, Preemption::nominate, Preemption::report}) {
    FullRacks racks(5);
    for (const Outcome& outcome : racks.place_all(replicas(member().priority(5), 5), {.preemption = mode})) {
      CHECK(outcome.message.starts_with("gang default/job needs 5 members, but 4 fit. For m4: "));
      CHECK(outcome.node + outcome.nominated_node + outcome.victims == "");
    }
    CHECK((racks.has_pod("on-a") && racks.has_pod("on-b")));
    CHECK(racks.nomination_of("m0").empty());
  }
}

TEST_CASE("a gang that fits by preemption evicts, nominates or reports, as it is told") {
  for (const Preemption mode : {Preemption::evict, Preemption::nominate, Preemption::report}) {
    FullRacks racks(3);
    const std::vector<Outcome> outcomes =
        racks.place_all(replicas(member().priority(5), 3), {.preemption = mode});
    CHECK(outcomes[0].victims + "," + outcomes[1].victims + "," + outcomes[2].victims == "on-a,,on-b");
    CHECK(nodes_of(outcomes) == (mode == Preemption::evict ? "a a b" : "- - -"));
    CHECK(racks.has_pod("on-a") == (mode != Preemption::evict));
    CHECK(racks.nomination_of("m1") == (mode == Preemption::nominate ? "a" : ""));
    if (mode != Preemption::evict) CHECK(outcomes[1].nominated_node == "a");
  }
}

TEST_CASE("a nominated gang holds its room until all its victims are gone") {
  FullRacks racks(3);
  const engine::PlaceOptions live{.preemption = Preemption::nominate};
  racks.place_all(replicas(member().priority(5), 3), live);
  const auto try_again = [&] {
    const auto decisions = racks.scheduler().place(racks.cluster().waiting_pods(), live);
    return std::vector<Outcome>(decisions.begin(), decisions.end());
  };

  TestPod leaving = FullRacks::resident("b").terminating();
  leaving.pod.status.preempted_by_scheduler = true;
  racks.add(leaving).cluster().remove(model::Kind::Pod, "default", "on-a");
  const std::vector<Outcome> meanwhile = try_again();
  CHECK(nodes_of(meanwhile) == "- - -");
  CHECK(meanwhile[2].victims.empty());
  CHECK(racks.feasible(TestPod("small").cpu("1")).empty());

  SUBCASE("and is then placed") {
    racks.cluster().remove(model::Kind::Pod, "default", "on-b");
    CHECK(nodes_of(try_again()) == "a a b");
  }
  SUBCASE("or lets it go once it cannot fit") {
    racks.cluster().remove_node("b");
    CHECK(nodes_of(try_again()) == "- - -");
    CHECK(racks.feasible(TestPod("small").cpu("1")) == "a");
  }
}

TEST_CASE("a domain that needs no eviction beats a tighter one that does") {
  Racks racks({"a1", "b1", "b2"});
  racks.add(group(2)).add(FullRacks::resident("a1"));
  CHECK(nodes_of(racks.place_all(replicas(in_one_rack().priority(5), 2))) == "b1 b2");

  racks.add(group(2, model::Kind::PodGroup, "next")).add(TestPod("filler").cpu("2").priority(9).on("b1"));
  const auto outcomes =
      racks.place_all(replicas(in_one_rack(member("n").label(kGroupLabel, "next")).priority(5), 2));
  CHECK(nodes_of(outcomes) == "a1 a1");
  CHECK(outcomes[0].victims == "on-a1");
}

TEST_CASE("a gang gains nothing by evicting its own member") {
  Racks racks({"a"});
  racks.add(group(2)).add(member("old").cpu("4").on("a"));
  CHECK(racks.place(member().priority(5)).message ==
        "gang default/job needs 1 member besides the 1 that it has, but 1 fits, and only by evicting members "
        "that run");
  CHECK(racks.has_pod("old"));
}

TEST_CASE("a member is explained as it was tried in the gang's domain") {
  Racks racks({"a1", "b1", "b2"});
  racks.add(group(5));
  std::vector<engine::PodId> ids;
  for (const TestPod& pod : replicas(in_one_rack(), 5)) ids.push_back(racks.cluster().put_pod(pod.build()));
  engine::Explanation explanation;
  racks.scheduler().place(ids, {.explanation = &explanation, .explained = ids[4]});
  REQUIRE(explanation.nodes.size() == 3);
  CHECK(explanation.nodes[0].failures[0].plugin == "GangTopology");
  CHECK(explanation.nodes[1].failures[0].plugin == "NodeResourcesFit");
  CHECK(explanation.nodes[1].state->residents.size() == 2);
}

}  // namespace
}  // namespace gangs
}  // namespace stowage::testing
