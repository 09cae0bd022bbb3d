#include "live/settings.h"

#include <doctest/doctest.h>

#include "tests/live/scratch.h"

namespace stowage::live {
namespace {

Settings settings_for(const ServeOptions& options, const std::string& fields = {}) {
  return make_settings(
      options, "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n" + fields);
}

TEST_CASE("The Lease is named after the scheduler, and is never one of the control plane's") {
  CHECK(settings_for({"batch"}, "leaderElection: {resourceName: kube-scheduler}").lease_name == "batch");
  CHECK(settings_for({"kube-scheduler"}).lease_name == "stowage-kube-scheduler");
  CHECK(settings_for({"cloud-controller-manager"}).lease_name == "stowage-cloud-controller-manager");
  CHECK(make_settings({"batch"}, std::nullopt).configuration.leader_election.enabled);
}

TEST_CASE("Only the named scheduler's pods are served") {
  const Settings lone = settings_for({"batch"}, "profiles: [{percentageOfNodesToScore: 7}]");
  CHECK(lone.profile().percentage_of_nodes_to_score == 7);
  CHECK(Cluster(lone.cluster_options).handles("batch"));
  CHECK_FALSE(Cluster(lone.cluster_options).handles("default-scheduler"));

  const std::string two = "profiles: [{schedulerName: a}, {schedulerName: b, percentageOfNodesToScore: 7}]";
  CHECK(settings_for({"b"}, two).profile().percentage_of_nodes_to_score == 7);
  CHECK(settings_for({"b"}, two).warnings.size() == 1);
  CHECK(mentions(error_from([&] { settings_for({"c"}, two); }), "none has the schedulerName \"c\""));
}

TEST_CASE("A pool holds whichever plugins are disabled") {
  for (const std::string plugins : {"{}", "{filter: {disabled: [{name: '*'}]}}"}) {
    const ServeOptions options{.scheduler_name = "batch", .node_selector = "pool=batch,!spot"};
    Cluster cluster(settings_for(options, "profiles: [{plugins: " + plugins + "}]").cluster_options);
    cluster.put(Node{.name = "a"});
    cluster.put(Node{.name = "b", .labels = {{"pool", "batch"}}});
    cluster.put(Node{.name = "c", .labels = {{"pool", "batch"}, {"spot", ""}}});
    cluster.put(Pod{.name = "web", .scheduler_name = "batch"});
    CHECK(cluster.feasible_nodes("default/web") == std::vector<std::string>{"b"});
  }
}

TEST_CASE("Bad settings are refused before anything is contacted") {
  CHECK(mentions(error_from([] { settings_for({"Not/A/Name"}); }), "--scheduler-name"));
  CHECK(mentions(error_from([] { settings_for({""}); }), "--scheduler-name"));
  CHECK(mentions(error_from([] { settings_for({.scheduler_name = "a", .node_selector = "a in"}); }),
                 "--node-selector"));
  CHECK(
      mentions(error_from([] { settings_for({"a"}, "leaderElection: {retryPeriod: 9s}"); }), "retryPeriod"));
}

}  // namespace
}  // namespace stowage::live
