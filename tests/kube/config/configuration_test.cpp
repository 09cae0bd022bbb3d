#include "kube/config/configuration.h"

#include <doctest/doctest.h>

#include "kube/input/error.h"
#include "plugins/registry.h"
#include "tests/support/builders.h"

namespace stowage::testing {
namespace {

using PluginNames = std::vector<std::string>;

model::Configuration configured(const std::string& yaml) {
  const std::string head = "apiVersion: kubescheduler.config.k8s.io/v1\nkind: KubeSchedulerConfiguration\n";
  return kube::read_configuration(head + yaml, "config.yaml", plugins::built_in());
}

std::string with_plugins(const std::string& plugins) { return "profiles: [{plugins: {" + plugins + "}}]"; }

std::string with_args(const std::string& plugin, const std::string& args) {
  return "profiles: [{pluginConfig: [{name: " + plugin + ", args: {" + args + "}}]}]";
}

model::Profile profile_of(const std::string& yaml) { return configured(yaml).profiles.at(0); }

std::string weights_in(const model::Profile& profile) {
  std::string text;
  for (const auto& [name, weight] : profile.score) text += name + '=' + std::to_string(weight) + ' ';
  return text;
}

TEST_CASE("a bare configuration is the default one") {
  const model::Profile read = profile_of("");
  const model::Profile expected = plugins::built_in().default_configuration().profiles.at(0);
  CHECK(read.scheduler_name == "default-scheduler");
  CHECK(!read.percentage_of_nodes_to_score);
  CHECK(read.pre_filter == expected.pre_filter);
  CHECK(read.filter == expected.filter);
  CHECK(read.post_filter == expected.post_filter);
  CHECK(weights_in(read) == weights_in(expected));
}

TEST_CASE("plugin lists merge as upstream's") {
  SUBCASE("in multiPoint a default keeps its place, unless it was disabled too") {
    const model::Profile profile =
        profile_of(with_plugins("multiPoint: {disabled: [{name: TaintToleration}, {name: ImageLocality}],"
                                "enabled: [{name: TaintToleration, weight: 7}, {name: NodeAffinity}]}"));
    CHECK(weights_in(profile) ==
          "NodeAffinity=1 NodeResourcesFit=1 VolumeBinding=1 PodTopologySpread=2 InterPodAffinity=2 "
          "NodeResourcesBalancedAllocation=1 TaintToleration=7 ");
    CHECK(profile.filter.back() == "TaintToleration");
  }
  SUBCASE("at one point, overrides come first and others last") {
    const model::Profile profile = profile_of(with_plugins(
        "multiPoint: {disabled: [{name: '*'}], enabled: [{name: PrioritySort}, {name: DefaultBinder},"
        "{name: NodePorts}, {name: NodeName}, {name: NodeAffinity}, {name: TaintToleration}]},"
        "filter: {enabled: [{name: NodeUnschedulable}, {name: NodePorts}, {name: TaintToleration}],"
        "disabled: [{name: NodePorts}, {name: NodeAffinity}]}"));
    CHECK(profile.filter == PluginNames{"TaintToleration", "NodeName", "NodeUnschedulable", "NodePorts"});
    CHECK(profile.pre_filter == PluginNames{"NodePorts", "NodeAffinity"});
  }
  SUBCASE("a star leaves only the point's own list, whose weights win") {
    CHECK(weights_in(profile_of(with_plugins("multiPoint: {enabled: [{name: NodeAffinity, weight: 9}]},"
                                             "score: {disabled: [{name: '*'}], enabled: [{name: "
                                             "ImageLocality, weight: 4}, {name: NodeAffinity}]}"))) ==
          "ImageLocality=4 NodeAffinity=1 ");
  }
}

TEST_CASE("a plugin that stowage lacks is named, even as the one that sorts") {
  const model::Profile profile = profile_of(with_plugins(
      "multiPoint: {enabled: [{name: QOSSort}], disabled: [{name: PrioritySort}, {name: NeverHeardOf}]},"
      "score: {enabled: [{name: Trimaran}]}"));
  CHECK(profile.missing == PluginNames{"QOSSort", "Trimaran"});
  CHECK(weights_in(profile) == weights_in(profile_of("")));
  CHECK(profile_of(with_args("Mine", "a: 1")).args.others.at(0).second == R"({"a":1})");
}

TEST_CASE("Coscheduling is no missing plugin, wherever it is enabled") {
  for (const std::string plugins :
       {"multiPoint: {enabled: [{name: Coscheduling}]}",
        "multiPoint: {enabled: [{name: Coscheduling}], disabled: [{name: PrioritySort}]}",
        "queueSort: {enabled: [{name: Coscheduling}], disabled: [{name: '*'}]},"
        "preFilter: {enabled: [{name: Coscheduling}]}, permit: {enabled: [{name: Coscheduling}]}"}) {
    CAPTURE(plugins);
    const model::Profile profile = profile_of(with_plugins(plugins));
    CHECK(profile.missing.empty());
    CHECK(profile.pre_filter == profile_of("").pre_filter);
    CHECK(profile.permit.empty());
  }
}

TEST_CASE("a profile's own sampling overrides the global one, even with zero") {
  const model::Configuration read = configured(
      "percentageOfNodesToScore: 30\nprofiles: [{schedulerName: a}, {schedulerName: b, "
      "percentageOfNodesToScore: 0}]");
  CHECK(read.profiles.at(0).percentage_of_nodes_to_score == 30);
  CHECK(read.profiles.at(1).percentage_of_nodes_to_score == 0);
}

TEST_CASE("plugins get their arguments") {
  const model::PluginArgs args = profile_of(R"(
profiles:
- pluginConfig:
  - name: NodeResourcesFit
    args:
      apiVersion: kubescheduler.config.k8s.io/v1
      kind: NodeResourcesFitArgs
      ignoredResourceGroups: [example.com]
      scoringStrategy:
        type: RequestedToCapacityRatio
        resources: [{name: cpu}]
        requestedToCapacityRatio: {shape: [{score: 10}, {utilization: 100}]}
  - {name: NodeResourcesBalancedAllocation, args: {resources: []}}
  - name: NodeAffinity
    args:
      addedAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchExpressions: [{key: cores, operator: Gt, values: ["8"]}]}]
  - name: PodTopologySpread
    args:
      defaultingType: List
      defaultConstraints: [{maxSkew: 2, topologyKey: rack, whenUnsatisfiable: ScheduleAnyway, nodeTaintsPolicy: Honor}]
  - {name: InterPodAffinity, args: {hardPodAffinityWeight: 0}}
  - {name: DefaultPreemption, args: {minCandidateNodesAbsolute: 0}}
  - {name: VolumeBinding}
)")
                                     .args;
  CHECK(args.fit.strategy == model::NodeResourcesFitArgs::Strategy::RequestedToCapacityRatio);
  CHECK(args.fit.resources.size() == 1);
  CHECK(args.fit.resources[0].weight == 1);
  CHECK(args.fit.shape.at(1).utilization == 100);
  CHECK(args.fit.ignored_resource_groups == std::vector<Symbol>{"example.com"});
  CHECK(args.balanced_resources == std::vector<Symbol>{"cpu", "memory"});
  CHECK(args.added_affinity.required == model::NodeSelector{{node_term({greater_than("cores", "8")})}});
  CHECK(!args.spread.system_defaults);
  CHECK(args.spread.default_constraints.at(0) ==
        TestSpread("rack", {}).max_skew(2).schedule_anyway().honor_node_taints().constraint);
  CHECK(args.pod_affinity.hard_pod_affinity_weight == 0);
  CHECK(args.preemption.min_candidate_nodes_percentage == 10);
  CHECK(args.preemption.min_candidate_nodes_absolute == 0);
  CHECK(args.bind_timeout.count() == 600);
}

TEST_CASE("ignorable extenders run last, and what extenders manage replaces what a profile ignores") {
  const model::Configuration read =
      configured(with_args("NodeResourcesFit", "ignoredResources: [a.io/x]") + R"(
extenders:
- {urlPrefix: first, ignorable: true, httpTimeout: 1m0.5s, tlsConfig: {caData: UEVN}}
- {urlPrefix: second, managedResources: [{name: a.io/y, ignoredByScheduler: true}, {name: a.io/z}]}
)");
  CHECK(read.extenders.at(0).url_prefix == "second");
  CHECK(read.extenders.at(0).timeout.count() == 5'000);
  CHECK(read.extenders.at(1).timeout.count() == 60'500);
  CHECK(read.extenders.at(1).tls.ca_data == "PEM");
  CHECK(read.profiles.at(0).args.fit.ignored_resources == std::vector<Symbol>{"a.io/y"});
}

TEST_CASE("a mistake in a configuration is refused with its field's path") {
  const std::string lists = "profiles[0].plugins.";
  const std::string args = "profiles[0].pluginConfig[0].args.";
  const std::string ratio = "scoringStrategy: {type: RequestedToCapacityRatio";
  const std::string rack = "{maxSkew: 1, topologyKey: rack, whenUnsatisfiable: DoNotSchedule";
  const std::pair<std::string, std::string> rows[] = {
      {"profile: []", "profile"},
      {"parallelism: 1\nparallelism: 2", "parallelism"},
      {"parallelism: 0", "parallelism"},
      {"percentageOfNodesToScore: 101", "percentageOfNodesToScore"},
      {"percentageOfNodesToScore: all", "percentageOfNodesToScore"},
      {"podInitialBackoffSeconds: 11", "podInitialBackoffSeconds"},
      {"leaderElection: {leaseDuration: 5s}", "leaderElection.leaseDuration"},
      {"profiles: [{schedulerName: a}, {}]", "profiles[1].schedulerName"},
      {"profiles: [{schedulerName: a}, {schedulerName: a}]", "profiles[1].schedulerName"},
      {with_plugins("scores: {}"), lists + "scores"},
      {with_plugins("score: {enabled: [{name: NodeAffinity, weight: -1}]}"),
       lists + "score.enabled[0].weight"},
      {with_plugins("score: {enabled: [{name: NodePorts}]}"), lists + "score.enabled[0].name"},
      {with_plugins("filter: {enabled: [{name: NodePorts}, {name: NodePorts}]}"),
       lists + "filter.enabled[1].name"},
      {with_plugins("filter: {enabled: [{name: EBSLimits}]}"), lists + "filter.enabled[0].name"},
      {with_plugins("queueSort: {disabled: [{name: '*'}]}"), lists + "queueSort"},
      {with_plugins("bind: {disabled: [{name: DefaultBinder}]}"), lists + "bind"},
      {"profiles: [{pluginConfig: [{name: A}, {name: A}]}]", "profiles[0].pluginConfig[1].name"},
      {with_args("NodeResourcesFit", "kind: NodeAffinityArgs"), args + "kind"},
      {with_args("NodeResourcesFit", "ignoredResourceGroups: [a.io/b]"), args + "ignoredResourceGroups[0]"},
      {with_args("NodeResourcesFit", "scoringStrategy: {}"), args + "scoringStrategy.type"},
      {with_args("NodeResourcesFit",
                 "scoringStrategy: {type: MostAllocated, resources: [{name: cpu, weight: 101}]}"),
       args + "scoringStrategy.resources[0].weight"},
      {with_args("NodeResourcesFit", ratio + "}"), args + "scoringStrategy.requestedToCapacityRatio"},
      {with_args("NodeResourcesFit",
                 ratio + ", requestedToCapacityRatio: {shape: [{utilization: 5}, {utilization: 5}]}}"),
       args + "scoringStrategy.requestedToCapacityRatio.shape[1].utilization"},
      {with_args("NodeResourcesBalancedAllocation", "resources: [{name: cpu, weight: 2}]"),
       args + "resources[0].weight"},
      {with_args("NodeAffinity",
                 "addedAffinity: {preferredDuringSchedulingIgnoredDuringExecution: "
                 "[{weight: 1, preference: {matchExpressions: [{key: a, operator: In, values: []}]}}]}"),
       args + "addedAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].preference.matchExpressions["
              "0].values"},
      {with_args("PodTopologySpread", "defaultConstraints: [" + rack + "}]"), args + "defaultConstraints"},
      {with_args("PodTopologySpread",
                 "defaultingType: List, defaultConstraints: [" + rack + ", labelSelector: {}}]"),
       args + "defaultConstraints[0].labelSelector"},
      {with_args("PodTopologySpread",
                 "defaultingType: List, defaultConstraints: [" + rack + "}, " + rack + "}]"),
       args + "defaultConstraints[1]"},
      {with_args("InterPodAffinity", "hardPodAffinityWeight: -1"), args + "hardPodAffinityWeight"},
      {with_args("DefaultPreemption", "minCandidateNodesPercentage: 0, minCandidateNodesAbsolute: 0"),
       args + "minCandidateNodesAbsolute"},
      {with_args("VolumeBinding", "shape: [{score: 1}]"), args + "shape"},
      {with_args("DynamicResources", "filterTimeout: -1s"), args + "filterTimeout"},
      {"extenders: [{prioritizeVerb: rank}]", "extenders[0].weight"},
      {"extenders: [{httpTimeout: 5}]", "extenders[0].httpTimeout"},
      {"extenders: [{bindVerb: a}, {bindVerb: b}]", "extenders[1].bindVerb"},
      {"extenders: [{managedResources: [{name: cpu}]}]", "extenders[0].managedResources[0].name"},
      {"extenders: [{tlsConfig: {caFile: /no/such/file}}]", "extenders[0].tlsConfig.caFile"},
      {"extenders: [{tlsConfig: {insecure: true, caData: UEVN}}]", "extenders[0].tlsConfig.insecure"},
  };
  for (const auto& row : rows) {
    CAPTURE(row.first);
    try {
      configured(row.first);
      FAIL_CHECK("it was accepted");
    } catch (const kube::InputError& error) {
      CHECK(error.field() == row.second);
      CHECK(error.origin().file == "config.yaml");
    }
  }
}

TEST_CASE("only a KubeSchedulerConfiguration v1 is read") {
  for (const char* text :
       {"", "[]", "{apiVersion: v1, kind: Config}",
        "{apiVersion: kubescheduler.config.k8s.io/v1beta3, kind: KubeSchedulerConfiguration}"}) {
    CHECK_THROWS_AS(kube::read_configuration(text, "config.yaml", plugins::built_in()), kube::InputError);
  }
}

}  // namespace
}  // namespace stowage::testing
