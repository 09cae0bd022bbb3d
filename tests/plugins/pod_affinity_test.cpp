#include <doctest/doctest.h>

#include "tests/plugins/rows.h"

namespace stowage::testing {
namespace {

std::vector<TestNode> affinity_nodes() {
  return {TestNode("a").zone("1"), TestNode("b").zone("1"), TestNode("c").zone("2"), TestNode("d")};
}

TestTerm zone_of(const char* name) { return {kZoneKey, selector("app", name)}; }
TestTerm host_of(const char* name) { return {kHostKey, selector("app", name)}; }

TEST_CASE("InterPodAffinity filters") {
  const TestPod db = app("db", "a");
  const TestTerm primary(kHostKey, selector("role", "primary"));
  check_feasible(
      affinity_nodes(),
      {
          {"affinity by zone", incoming().affinity(zone_of("db")), "a b", {db}},
          {"affinity by host", incoming().affinity(host_of("db")), "a", {db}},
          {"nobody to join", incoming().affinity(zone_of("db")), ""},
          {"the first of its kind needs only the key", incoming().label("app", "db").affinity(zone_of("db")),
           "a b c"},
          {"the second joins the first", incoming().label("app", "db").affinity(zone_of("db")), "a b", {db}},
          {"a pod outside every domain",
           incoming().label("app", "db").affinity(zone_of("db")),
           "a b c",
           {app("db", "d")}},
          {"two pods match a term each",
           incoming().affinity(zone_of("db")).affinity(primary),
           "",
           {db, resident().label("role", "primary")}},
          {"one pod matches both",
           incoming().affinity(zone_of("db")).affinity(primary),
           "a",
           {app("db", "a").label("role", "primary")}},
          {"anti-affinity passes without the key", incoming().anti_affinity(zone_of("db")), "c d", {db}},
          {"any one term repels",
           incoming().anti_affinity(host_of("db")).anti_affinity(host_of("web")),
           "b d",
           {db, app("web", "c")}},
          {"a terminating pod counts",
           incoming().anti_affinity(host_of("db")),
           "b c d",
           {app("db", "a").terminating()}},
          {"a null selector", incoming().anti_affinity({kHostKey, std::nullopt}), "a b c d", {db}},
          {"an empty selector", incoming().anti_affinity({kHostKey, LabelSelector{}}), "b c d", {db}},
          {"a resident's anti-affinity",
           incoming().label("app", "web"),
           "c d",
           {resident().anti_affinity(zone_of("web"))}},
          {"a resident's affinity does not filter",
           incoming().label("app", "web"),
           "a b c d",
           {resident().affinity(zone_of("web"))}},
      });
}

TEST_CASE("InterPodAffinity selects namespaces") {
  const std::vector<TestPod> residents = {app("db", "a"), app("db", "b").ns("shop"), app("db", "c").ns("ml")};
  const std::vector<model::ObjectRef> shop = {namespace_with("shop", {{"team", "retail"}})};
  const LabelSelector retail = selector("team", "retail");
  const LabelSelector not_retail = selector_of({not_in("team", {"retail"})});
  const auto joining = [](const TestTerm& term) { return incoming().affinity(term); };
  check_feasible(
      affinity_nodes(),
      {
          {"its own by default", joining(host_of("db")), "a", residents, shop},
          {"a list replaces it", joining(host_of("db").namespaces({"ml"})), "c", residents, shop},
          {"by label", joining(host_of("db").namespace_selector(retail)), "b", residents, shop},
          {"list or label", joining(host_of("db").namespaces({"ml"}).namespace_selector(retail)), "b c",
           residents, shop},
          {"all", joining(host_of("db").namespace_selector({})), "a b c", residents, shop},
          {"an undefined namespace has its name label",
           joining(host_of("db").namespace_selector(selector("kubernetes.io/metadata.name", "ml"))), "c",
           residents},
          {"a negative selector of the incoming pod selects all",
           joining(host_of("db").namespace_selector(not_retail)), "a b c", residents, shop},
          {"that of a resident does not",
           incoming().ns("shop").label("app", "db"),
           "a b c d",
           {resident().anti_affinity(host_of("db").namespace_selector(not_retail))},
           shop},
      });
}

TEST_CASE("InterPodAffinity gives the reason of its first failing check") {
  const TestNode node("a");
  const std::vector<TestPod> db = {app("db", "a").anti_affinity(host_of("web"))};
  const TestPod pod = incoming().label("app", "web");
  check_reasons({
      {"all three", node, TestPod(pod).anti_affinity(host_of("db")).affinity(host_of("cache")),
       "node(s) didn't match pod affinity rules", db},
      {"the last two", node, TestPod(pod).anti_affinity(host_of("db")),
       "node(s) didn't match pod anti-affinity rules", db},
      {"the last", node, pod, "node(s) didn't satisfy existing pods anti-affinity rules", db},
  });
}

TEST_CASE("InterPodAffinity scores") {
  const TestPod pod = incoming().label("app", "web");
  check_scores(
      "InterPodAffinity", affinity_nodes(),
      {
          {"each pod adds the weight",
           incoming().prefer_affinity(5, zone_of("db")),
           "a=100 b=100 c=50 d=0",
           {app("db", "a"), app("db", "b"), app("db", "c")}},
          {"anti-affinity subtracts",
           incoming().prefer_anti_affinity(5, host_of("db")),
           "a=0 b=100 c=100 d=100",
           {app("db", "a")}},
          {"29 out of 100 gives 28",
           incoming().prefer_affinity(29, host_of("db")).prefer_affinity(100, host_of("cache")),
           "a=28 b=100 c=0 d=0",
           {app("db", "a"), app("cache", "b")}},
          {"the residents' preferences",
           pod,
           "a=100 b=25 c=0 d=25",
           {resident("a").prefer_affinity(3, host_of("web")),
            resident("c").prefer_anti_affinity(1, host_of("web"))}},
          {"a resident's required affinity weighs 1",
           pod,
           "a=25 b=100 c=0 d=0",
           {resident("a").affinity(host_of("web")), resident("b").prefer_affinity(4, host_of("web"))}},
      });
}

TEST_CASE("InterPodAffinity can ignore the residents' preferences, for a pod with none of its own") {
  model::Configuration configuration = default_configuration();
  configuration.profiles[0].args.pod_affinity = {8, true};
  const std::vector<TestPod> residents = {resident("a").affinity(host_of("web")),
                                          resident("b").prefer_affinity(4, host_of("web"))};
  check_scores(
      "InterPodAffinity", affinity_nodes(),
      {
          {"none", incoming().label("app", "web"), "", residents},
          {"one that matches nobody", incoming().label("app", "web").prefer_affinity(1, host_of("db")),
           "a=100 b=50 c=0 d=0", residents},
      },
      configuration);
}

}  // namespace
}  // namespace stowage::testing
