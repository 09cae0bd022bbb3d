#include <doctest/doctest.h>

#include "tests/plugins/rows.h"

namespace stowage::testing {
namespace {

// Two nodes in one zone, one in another, and one in none.
std::vector<TestNode> spread_nodes() {
  return {TestNode("a").zone("1").label("pool", "web"), TestNode("b").zone("1").label("pool", "web"),
          TestNode("c").zone("2"), TestNode("d")};
}

TestPod web() { return incoming().label("app", "web"); }
TestSpread over(const char* key) { return {key, selector("app", "web")}; }

TEST_CASE("PodTopologySpread filters") {
  const TestPod by_zone = web().spread(over(kZoneKey));
  const TestPod on_a = app("web", "a");
  check_feasible(
      spread_nodes(),
      {
          {"a node needs the key", by_zone, "a b c"},
          {"one pod closes its zone", by_zone, "c", {on_a}},
          {"level zones are open", by_zone, "a b c", {on_a, app("web", "c")}},
          {"a larger skew", web().spread(over(kZoneKey).max_skew(2)), "a b c", {on_a}},
          {"a pod that is not selected adds nothing", incoming().spread(over(kZoneKey)), "a b c", {on_a}},
          {"by host", web().spread(over(kHostKey)), "b c d", {on_a}},
          {"another namespace", by_zone, "a b c", {app("web", "a").ns("other")}},
          {"a terminating pod", by_zone, "a b c", {app("web", "a").terminating()}},
          {"an empty selector counts nobody", web().spread({kZoneKey, LabelSelector{}}), "a b c", {on_a}},
          {"nor does a null one", web().spread({kZoneKey, std::nullopt}), "a b c", {on_a}},
          {"enough domains", web().spread(over(kZoneKey).min_domains(2)), "a b c", {on_a, app("web", "c")}},
          {"too few domains", web().spread(over(kZoneKey).min_domains(3)), "", {on_a, app("web", "c")}},
          {"a zone out of reach is no domain", TestPod(by_zone).node_selector("pool", "web"), "a b", {on_a}},
          {"unless node affinity is ignored",
           web().spread(over(kZoneKey).ignore_node_affinity()).node_selector("pool", "web"),
           "",
           {on_a}},
          {"a node without every key is no domain",
           web().spread(over(kHostKey)).spread(over(kZoneKey).max_skew(9)),
           "a b c",
           {on_a, app("web", "b"), app("web", "c")}},
          {"matchLabelKeys",
           web().label("rev", "2").spread(over(kZoneKey).match_label_keys({"rev", "absent"})),
           "a b",
           {app("web", "a").label("rev", "1"), app("web", "c").label("rev", "2")}},
      });
}

TEST_CASE("PodTopologySpread counts a tainted zone unless told to honour taints") {
  check_feasible({TestNode("a").zone("1"), TestNode("b").zone("2").taint("down")},
                 {
                     {"by default", web().spread(over(kZoneKey)), "", {app("web", "a")}},
                     {"honoured", web().spread(over(kZoneKey).honor_node_taints()), "a", {app("web", "a")}},
                     {"tolerated",
                      web().spread(over(kZoneKey).honor_node_taints()).tolerate("down"),
                      "b",
                      {app("web", "a")}},
                 });
}

TEST_CASE("PodTopologySpread tells a missing label from skew") {
  Fixture fixture;
  add_all(fixture, spread_nodes(), {app("web", "a")});
  const std::string reason = "node(s) didn't match pod topology spread constraints";
  CHECK(fixture.reasons(web().spread(over(kZoneKey)), "b") == reason);
  CHECK(fixture.reasons(web().spread(over(kZoneKey)), "d") == reason + " (missing required label)");
}

TEST_CASE("PodTopologySpread scores") {
  const std::vector<TestPod> three = {app("web", "a"), app("web", "a"), app("web", "c")};
  const LabelSelector all_web = selector("app", "web");
  // Hosts weigh ln 6 and zones ln 5, the missing one included. The raw scores are 13, 9, 9 and 2.
  const char* by_default = "a=15 b=46 c=46 d=100";
  check_scores(
      "PodTopologySpread", spread_nodes(),
      {
          {"no constraint skips it", web(), "", three},
          {"nobody runs yet", web().spread(over(kZoneKey).schedule_anyway()), "a=100 b=100 c=100 d=0"},
          // 2 ln 4 rounds to 3, and ln 4 to 1.
          {"by zone", web().spread(over(kZoneKey).schedule_anyway()), "a=33 b=33 c=100 d=0", three},
          {"a larger skew flattens it", web().spread(over(kZoneKey).schedule_anyway().max_skew(8)),
           "a=80 b=80 c=100 d=0", three},
          {"by host", web().spread(over(kHostKey).schedule_anyway()), "a=0 b=100 c=50 d=100", three},
          {"behind a Service", web(), by_default, three, {service("web", {{"app", "web"}})}},
          {"a Service elsewhere", web(), "", three, {service("web", {{"app", "web"}}, "other")}},
          {"a Service for others", web(), "", three, {service("db", {{"app", "db"}})}},
          {"owned by a ReplicaSet",
           web().owner(model::Kind::ReplicaSet, "web"),
           by_default,
           three,
           {controller(model::Kind::ReplicaSet, "web", all_web)}},
          {"owned by a StatefulSet",
           web().owner(model::Kind::StatefulSet, "web"),
           by_default,
           three,
           {controller(model::Kind::StatefulSet, "web", all_web)}},
          {"owned by a ReplicationController",
           web().owner(model::Kind::ReplicationController, "web"),
           by_default,
           three,
           {controller(model::Kind::ReplicationController, "web", all_web)}},
          {"an owner that is missing", web().owner(model::Kind::ReplicaSet, "web"), "", three},
          {"any own constraint replaces the defaults",
           web().spread(over(kHostKey).max_skew(9)),
           "",
           three,
           {service("web", {{"app", "web"}})}},
      });
}

TEST_CASE("PodTopologySpread takes default constraints from the configuration") {
  model::Configuration configuration = default_configuration();
  configuration.profiles[0].args.spread = {false, {TestSpread(kZoneKey, std::nullopt).constraint}};
  check_feasible(spread_nodes(),
                 {
                     {"behind a Service", web(), "c", {app("web", "a")}, {service("web", {{"app", "web"}})}},
                     {"on its own", web(), "a b c d", {app("web", "a")}},
                 },
                 configuration);
}

}  // namespace
}  // namespace stowage::testing
