#include <algorithm>

#include "plugins/registry.h"
#include "tests/plain/generator.h"
#include "tests/plain/plugin.h"

namespace stowage::plain {

void Generator::vary(model::PluginArgs& args) {
  using Strategy = model::NodeResourcesFitArgs::Strategy;
  args.fit.strategy =
      random.pick({Strategy::LeastAllocated, Strategy::MostAllocated, Strategy::RequestedToCapacityRatio});
  for (const int utilization : {5, 35, 80, 95})
    args.fit.shape.push_back({utilization, random.between(0, 10)});
  for (const char* resource : {"example.com/gpu", "ephemeral-storage"}) {
    if (random.percent(40)) args.fit.resources.push_back({resource, 1});
    if (random.percent(40)) args.balanced_resources.emplace_back(resource);
  }
  if (random.percent(10)) args.fit.resources.erase(args.fit.resources.begin());
  for (model::WeightedResource& resource : args.fit.resources) resource.weight = random.pick({1, 1, 3, 100});
  if (random.percent(10)) args.fit.ignored_resources = {"example.com/gpu", "cpu"};
  if (random.percent(10)) args.fit.ignored_resource_groups = {"example.com"};
  if (random.percent(20)) args.added_affinity.required = model::NodeSelector{{node_term()}};
  if (random.percent(20)) args.added_affinity.preferred = {{30, node_term()}};
  args.spread.system_defaults = random.percent(60);
  if (sometimes(!args.spread.system_defaults, 80)) {
    args.spread.default_constraints = {
        {.topology_key = kZone, .max_skew = 2, .do_not_schedule = random.percent(50)},
        {.topology_key = "rack", .do_not_schedule = false}};
  }
  args.pod_affinity = {random.pick({0, 1, 40}), random.percent(30)};
}

void Generator::vary(model::Profile& profile) {
  vary(profile.args);
  for (model::WeightedPlugin& plugin : profile.score) {
    if (random.percent(30)) plugin.weight = random.pick({1, 2, 5, 100, 100'000});
  }
  std::erase_if(profile.score, [&](const model::WeightedPlugin&) { return random.percent(12); });
  if (random.percent(4)) profile.score.clear();
  std::erase_if(profile.filter, [&](const std::string& name) {
    const bool bounds_gangs = name == "NodeResourcesFit" && profile.scheduler_name == "default-scheduler";
    return name != "VolumeBinding" && random.percent(4) && !bounds_gangs;
  });
  if (random.percent(30)) std::reverse(profile.filter.begin(), profile.filter.end());
  std::erase_if(profile.post_filter, [&](const std::string&) { return random.percent(12); });
}

model::Release Generator::any_release() {
  using Named = std::pair<std::string_view, std::string_view>;
  const auto [version, gates] = random.pick<Named>({
      {"", ""},
      {"", ""},
      {"", ""},
      {"1.31", ""},
      {"1.31", "VolumeCapacityPriority=true"},
      {"1.32", ""},
      {"1.32", "PodLevelResources=true,InPlacePodVerticalScaling=true"},
      {"1.33.4", ""},
      {"1.33", "StorageCapacityScoring=true"},
      {"1.34.1", ""},
      {"1.35", ""},
      {"1.36", ""},
      {"1.36", "TaintTolerationComparisonOperators=true,VolumeLimitScaling=true"},
      {"1.37", ""},
      {"1.37", ""},
  });
  return model::Release(version, gates);
}

model::Configuration Generator::configuration() {
  model::Configuration result = plugins::built_in(release_).default_configuration();
  if (on_.configuration)
    result.profiles.emplace_back(model::Profile(result.profiles.front())).scheduler_name = "second";
  for (model::Profile& profile : result.profiles) {
    if (on_.configuration) vary(profile);
    if (!random.percent(node_count_ > 100 ? 60 : 20)) continue;
    profile.percentage_of_nodes_to_score = random.pick({0, 0, 30, 85});
    profile.args.preemption = {random.pick({0, 10, 50}), random.pick({1, 3, 100})};
  }
  return result;
}

}  // namespace stowage::plain
