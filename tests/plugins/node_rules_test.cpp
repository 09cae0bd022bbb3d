#include <doctest/doctest.h>

#include "tests/plugins/rows.h"

namespace stowage::testing {
namespace {

using model::Protocol;

TEST_CASE("SchedulingGates holds a pod back until its last gate is gone") {
  Fixture fixture;
  fixture.add(TestNode("a"));
  CHECK(fixture.place(TestPod("p").gate("example.com/quota")).status == engine::Status::gated);
  CHECK(fixture.place(TestPod("p")).node == "a");
}

TEST_CASE("NodeName leaves a pod with a node name where it is, even if it overfills the node") {
  Fixture fixture;
  fixture.add(TestNode("a")).add(TestNode("b")).add(TestPod("big").cpu("5").on("a"));
  CHECK(fixture.cluster().waiting_pods().empty());
  CHECK(fixture.feasible(TestPod("p").cpu("1m")) == "b");
}

TEST_CASE("NodeUnschedulable") {
  const char* cordoned = "node(s) were unschedulable";
  const Symbol key = "node.kubernetes.io/unschedulable";
  const TestNode node = TestNode("a").unschedulable();
  check_reasons({
      {"an open node", TestNode("a"), incoming(), ""},
      {"a cordoned node", node, incoming(), cordoned},
      {"tolerated, though the node lacks the taint", node, incoming().tolerate(key), ""},
      {"everything tolerated", node, incoming().tolerate(""), ""},
      {"another effect tolerated", node, incoming().tolerate(key, {}, TaintEffect::NoExecute), cordoned},
      {"another value tolerated", node, incoming().tolerate(key, "true"), cordoned},
  });
}

TEST_CASE("TaintToleration filters") {
  const char* tainted = "node(s) had untolerated taint(s)";
  const TestNode node = TestNode("a").taint("team", "ml");
  check_reasons({
      {"no toleration", node, incoming(), tainted},
      {"equal value", node, incoming().tolerate("team", "ml"), ""},
      {"other value", node, incoming().tolerate("team", "db"), tainted},
      {"any value", node, incoming().tolerate("team"), ""},
      {"other key", node, incoming().tolerate("pool"), tainted},
      {"any key", node, incoming().tolerate(""), ""},
      {"equal effect", node, incoming().tolerate("team", {}, TaintEffect::NoSchedule), ""},
      {"other effect", node, incoming().tolerate("team", {}, TaintEffect::NoExecute), tainted},
      {"one of two", TestNode(node).taint("old"), incoming().tolerate("team"), tainted},
      {"NoExecute", TestNode("a").taint("team", "", TaintEffect::NoExecute), incoming(), tainted},
      {"PreferNoSchedule", TestNode("a").taint("team", "", TaintEffect::PreferNoSchedule), incoming(), ""},
  });
}

TEST_CASE("TaintToleration scores") {
  const auto soft = TaintEffect::PreferNoSchedule;
  check_scores("TaintToleration",
               {TestNode("a"), TestNode("b").taint("x", "", soft),
                TestNode("c").taint("x", "", soft).taint("y", "", soft).taint("z", "", soft)},
               {
                   {"the share is truncated before it is reversed", incoming(), "a=100 b=67 c=0"},
                   {"a tolerated taint does not count", incoming().tolerate("x"), "a=100 b=100 c=0"},
                   {"all tolerated", incoming().tolerate(""), "a=100 b=100 c=100"},
                   {"another effect", incoming().tolerate("", {}, TaintEffect::NoSchedule), "a=100 b=67 c=0"},
                   {"only scored nodes count", incoming().require_node(node_term({not_in(kHostKey, {"c"})})),
                    "a=100 b=0"},
               });
}

TEST_CASE("NodeAffinity filters") {
  const char* other = "node(s) didn't match Pod's node affinity/selector";
  const TestNode node = TestNode("a").label("pool", "batch").label("generation", "7");
  const auto needing = [](std::vector<Requirement> all) {
    return incoming().require_node(node_term(std::move(all)));
  };
  check_reasons({
      {"selector matches", node, incoming().node_selector("pool", "batch"), ""},
      {"selector differs", node, incoming().node_selector("pool", "web"), other},
      {"In", node, needing({in("pool", {"web", "batch"})}), ""},
      {"NotIn", node, needing({not_in("pool", {"batch"})}), other},
      {"NotIn passes without the key", node, needing({not_in("rack", {"1"})}), ""},
      {"Exists", node, needing({exists("rack")}), other},
      {"DoesNotExist", node, needing({does_not_exist("rack")}), ""},
      {"Gt below", node, needing({greater_than("generation", "6")}), ""},
      {"Gt at the bound", node, needing({greater_than("generation", "7")}), other},
      {"Lt compares numbers, not text", node, needing({less_than("generation", "10")}), ""},
      {"Lt on a word", node, needing({less_than("pool", "10")}), other},
      {"a negative bound is malformed", node, needing({greater_than("generation", "-5")}), other},
      {"an empty term", node, needing({}), other},
      {"a term needs all its parts", node, needing({exists("pool"), exists("rack")}), other},
      {"one term is enough", node, needing({exists("rack")}).require_node(node_term({exists("pool")})), ""},
      {"selector and term", node, needing({exists("pool")}).node_selector("pool", "web"), other},
  });
}

TEST_CASE("NodeAffinity confines the search to the nodes that a pod names") {
  Fixture fixture;
  fixture.add(TestNode("a")).add(TestNode("b")).add(TestNode("c"));

  const Outcome placed =
      fixture.trial(incoming().require_node(node_named("c")).require_node(node_named("gone")));
  CHECK(placed.node == "c");
  CHECK(placed.decision.evaluated_nodes == 1);

  CHECK(fixture.trial(incoming().cpu("5").require_node(node_named("c"))).message ==
        "0/3 nodes are available: 1 Insufficient cpu, 2 node(s) didn't satisfy plugin(s) [NodeAffinity]. no "
        "new "
        "claims to deallocate, preemption: 0/3 nodes are available: 3 Preemption is not helpful for "
        "scheduling.");

  model::NodeSelectorTerm both = node_named("a");
  both.match_fields.push_back(in("metadata.name", {"b"}));
  CHECK(fixture.trial(incoming().require_node(both)).message ==
        "0/3 nodes are available: pod affinity terms conflict. not found");
}

TEST_CASE("NodeAffinity applies the profile's added affinity first") {
  model::Configuration configuration = default_configuration();
  configuration.profiles[0].args.added_affinity = {model::NodeSelector{{node_term({exists("pool")})}},
                                                   {{10, node_term({in("pool", {"web"})})}}};
  Fixture fixture(configuration);
  fixture.add(TestNode("a")).add(TestNode("b").label("pool", "web")).add(TestNode("c").label("pool", "db"));
  CHECK(fixture.reasons(incoming().node_selector("pool", "web"), "a") ==
        "node(s) didn't match scheduler-enforced node affinity");
  CHECK(fixture.scores(incoming().prefer_node(40, node_term({in("pool", {"db"})})), "NodeAffinity") ==
        "b=25 c=100");
}

TEST_CASE("NodeAffinity scores") {
  const model::NodeSelectorTerm fast = node_term({exists("fast")});
  const model::NodeSelectorTerm big = node_term({exists("big")});
  check_scores(
      "NodeAffinity",
      {TestNode("a"), TestNode("b").label("fast", ""), TestNode("c").label("fast", "").label("big", "")},
      {
          {"no preference skips it", incoming(), ""},
          {"weights add up", incoming().prefer_node(1, fast).prefer_node(2, big), "a=0 b=33 c=100"},
          {"nothing matches", incoming().prefer_node(5, node_term({exists("old")})), "a=0 b=0 c=0"},
      });
}

TEST_CASE("a malformed preferred term is an error of the attempt, but only if nodes are scored") {
  const TestPod pod = incoming().prefer_node(1, node_term({greater_than("generation", "-5")}));
  Fixture fixture;
  fixture.add(TestNode("a"));
  CHECK(fixture.trial(pod).node == "a");
  fixture.add(TestNode("b"));
  const Outcome outcome = fixture.trial(pod);
  REQUIRE(outcome.status == engine::Status::unschedulable);
  CHECK(outcome.decision.details->is_error);
  CHECK(fixture.trial(incoming().prefer_node(1, node_term({greater_than("k", "abc")}))).message ==
        R"(running PreScore plugin "NodeAffinity": [0].matchExpressions[0].values[0]: Invalid value: "abc": )"
        "for 'Gt', 'Lt' operators, the value must be an integer");
}

TEST_CASE("NodePorts") {
  const char* taken = "node(s) didn't have free ports for the requested pod ports";
  const TestNode node("a");
  const auto at = [](const char* ip) { return resident().host_port(80, Protocol::TCP, ip); };
  TestPod with_init = incoming().init_container({});
  with_init.spec().init_containers[0].ports = {{80, 80}};
  TestPod with_sidecar = with_init;
  with_sidecar.spec().init_containers[0].restart_always = true;
  check_reasons({
      {"the same port", node, incoming().host_port(80), taken, {at("")}},
      {"another port", node, incoming().host_port(81), "", {at("")}},
      {"another protocol", node, incoming().host_port(80, Protocol::UDP), "", {at("")}},
      {"the same address",
       node,
       incoming().host_port(80, Protocol::TCP, "192.0.2.1"),
       taken,
       {at("192.0.2.1")}},
      {"another address", node, incoming().host_port(80, Protocol::TCP, "192.0.2.2"), "", {at("192.0.2.1")}},
      {"it wants every address", node, incoming().host_port(80), taken, {at("192.0.2.1")}},
      {"every address is held",
       node,
       incoming().host_port(80, Protocol::TCP, "192.0.2.1"),
       taken,
       {at("0.0.0.0")}},
      {":: is no wildcard", node, incoming().host_port(80, Protocol::TCP, "192.0.2.1"), "", {at("::")}},
      {"a sidecar's port counts", node, with_sidecar, taken, {at("")}},
      {"an init container's does not", node, with_init, "", {at("")}},
  });
}

TEST_CASE("NodePorts frees a port when either of two pods that hold it leaves") {
  Fixture fixture;
  fixture.add(TestNode("a")).add(TestPod("x").host_port(80).on("a")).add(TestPod("y").host_port(80).on("a"));
  CHECK(fixture.feasible(incoming().host_port(80)).empty());
  fixture.cluster().remove(model::Kind::Pod, "default", "x");
  CHECK(fixture.feasible(incoming().host_port(80)) == "a");
}

TEST_CASE("ImageLocality") {
  const std::int64_t mib = 1 << 20;
  check_scores("ImageLocality",
               {TestNode("a").image("app:latest", 800 * mib).image("small:v1", 92 * mib),
                TestNode("b").image("app:latest", 10 * mib).image("host:5000/huge:latest", 9000 * mib),
                TestNode("c").image("docker.io/library/app:latest", 800 * mib), TestNode("d")},
               {
                   // 800 MiB on half the nodes count as 400: 100 * (400 - 23) / (1000 - 23).
                   {"the first node gives the size", incoming().image("app"), "a=38 b=38 c=0 d=0"},
                   {"a tag that no node has", incoming().image("app:v2"), ""},
                   {"at the lower bound", incoming().image("small:v1"), "a=0 b=0 c=0 d=0"},
                   {"a port is no tag", incoming().image("host:5000/huge"), "a=0 b=100 c=0 d=0"},
                   {"each container raises the bound", incoming().image("app").init_container({}),
                    "a=19 b=19 c=0 d=0"},
               });
}

}  // namespace
}  // namespace stowage::testing
