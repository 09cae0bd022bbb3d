#include "kube/config/plugin_args.h"

#include <algorithm>
#include <set>

#include "kube/config/fields.h"
#include "kube/config/plugin_lists.h"

namespace stowage::kube {
namespace {

using model::NodeResourcesFitArgs;
using model::PluginArgs;
using model::Symbol;

model::WeightedResource read_weighted_resource(Value item, std::int32_t most_weight) {
  allow_fields(item, {"name", "weight"});
  const Value weight = item["weight"];
  return {Symbol(item["name"].string()),
          weight.int32() == 0 ? 1 : read_in_range(weight, {1, most_weight}, 1)};
}

std::vector<NodeResourcesFitArgs::ShapePoint> read_shape(Value parent) {
  std::vector<NodeResourcesFitArgs::ShapePoint> shape;
  for (const Value point : parent.required("shape").items()) {
    allow_fields(point, {"utilization", "score"});
    const std::int32_t utilization = read_in_range(point["utilization"], {0, 100}, 0);
    if (!shape.empty() && utilization <= shape.back().utilization) {
      point.fail_at("utilization", "must rise from each point to the next");
    }
    shape.push_back({utilization, read_in_range(point["score"], {0, 10}, 0)});
  }
  if (shape.empty()) parent["shape"].fail("needs at least one point");
  return shape;
}

void read_scoring_strategy(Value strategy, NodeResourcesFitArgs& fit) {
  allow_fields(strategy, {"type", "resources", "requestedToCapacityRatio"});
  fit.strategy = static_cast<NodeResourcesFitArgs::Strategy>(read_choice(
      strategy.required("type"), {"LeastAllocated", "MostAllocated", "RequestedToCapacityRatio"}));
  if (strategy["resources"].size() > 0) fit.resources.clear();
  for (const Value item : strategy["resources"].items())
    fit.resources.push_back(read_weighted_resource(item, 100));
  if (strategy["requestedToCapacityRatio"] ||
      fit.strategy == NodeResourcesFitArgs::Strategy::RequestedToCapacityRatio) {
    allow_fields(strategy["requestedToCapacityRatio"], {"shape"});
    fit.shape = read_shape(strategy.required("requestedToCapacityRatio"));
  }
}

void read_fit_args(Value args, PluginArgs& result) {
  allow_fields(args, {"apiVersion", "kind", "ignoredResources", "ignoredResourceGroups", "scoringStrategy"});
  for (const Value name : args["ignoredResources"].items()) {
    result.fit.ignored_resources.push_back(read_qualified_name(name));
  }
  for (const Value group : args["ignoredResourceGroups"].items()) {
    if (group.string().find('/') != std::string_view::npos)
      group.fail("a group is the part of a name before its /");
    result.fit.ignored_resource_groups.push_back(read_qualified_name(group));
  }
  if (const Value strategy = args["scoringStrategy"]) read_scoring_strategy(strategy, result.fit);
}

void read_balance_args(Value args, PluginArgs& result) {
  allow_fields(args, {"apiVersion", "kind", "resources"});
  if (args["resources"].size() > 0) result.balanced_resources.clear();
  std::set<Symbol> seen;
  for (const Value item : args["resources"].items()) {
    const Symbol name = read_weighted_resource(item, 1).name;
    if (!seen.insert(name).second) item["name"].fail(quote(name.view()) + " is listed twice");
    result.balanced_resources.push_back(name);
  }
}

model::Requirement read_added_requirement(Value item) {
  allow_fields(item, {"key", "operator", "values"});
  const std::size_t op =
      read_choice(item.required("operator"), {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"});
  model::Requirement requirement{Symbol(item["key"].string()), static_cast<model::Operator>(op)};
  for (const Value value : item["values"].items()) requirement.values.emplace_back(value.string());
  return requirement;
}

model::NodeSelectorTerm read_added_term(Value value) {
  allow_fields(value, {"matchExpressions", "matchFields"});
  model::NodeSelectorTerm term;
  for (const Value item : value["matchExpressions"].items()) {
    const model::Requirement& expression = term.match_expressions.emplace_back(read_added_requirement(item));
    read_qualified_name(item.required("key"));
    if (!expression.is_well_formed()) {
      item.fail_at("values",
                   "In and NotIn need label values, Exists and DoesNotExist none, Gt and Lt one integer");
    }
  }
  for (const Value item : value["matchFields"].items()) {
    const model::Requirement& field = term.match_fields.emplace_back(read_added_requirement(item));
    read_choice(item["operator"], {"In", "NotIn"});
    if (field.values.size() != 1) item.fail_at("values", "a field needs exactly one value");
  }
  return term;
}

void read_node_affinity_args(Value args, PluginArgs& result) {
  constexpr std::string_view kRequired = "requiredDuringSchedulingIgnoredDuringExecution";
  constexpr std::string_view kPreferred = "preferredDuringSchedulingIgnoredDuringExecution";
  allow_fields(args, {"apiVersion", "kind", "addedAffinity"});
  const Value added = args["addedAffinity"];
  allow_fields(added, {kRequired, kPreferred});
  if (const Value required = added[kRequired]) {
    allow_fields(required, {"nodeSelectorTerms"});
    model::NodeSelector& selector = result.added_affinity.required.emplace();
    for (const Value term : required["nodeSelectorTerms"].items())
      selector.terms.push_back(read_added_term(term));
  }
  for (const Value item : added[kPreferred].items()) {
    allow_fields(item, {"weight", "preference"});
    result.added_affinity.preferred.push_back({item["weight"].int32(), read_added_term(item["preference"])});
  }
}

model::TopologySpreadConstraint read_default_constraint(Value item) {
  allow_fields(item, {"maxSkew", "topologyKey", "whenUnsatisfiable", "labelSelector", "minDomains",
                      "nodeAffinityPolicy", "nodeTaintsPolicy", "matchLabelKeys"});
  if (const Value selector = item["labelSelector"]) {
    selector.fail("a default constraint has no selector: it comes from each pod's Services and controller");
  }
  // Upstream accepts matchLabelKeys here, but replaces the selector that it would narrow.
  for (const Value key : item["matchLabelKeys"].items()) key.string();
  const auto honors = [&](std::string_view field, bool fallback) {
    return item[field] ? read_choice(item[field], {"Honor", "Ignore"}) == 0 : fallback;
  };
  return {
      .topology_key = read_qualified_name(item.required("topologyKey")),
      .max_skew = read_in_range(item.required("maxSkew"), {.least = 1}, 1),
      .min_domains = item["minDomains"].int32(1),
      .do_not_schedule =
          read_choice(item.required("whenUnsatisfiable"), {"DoNotSchedule", "ScheduleAnyway"}) == 0,
      .honor_node_affinity = honors("nodeAffinityPolicy", true),
      .honor_node_taints = honors("nodeTaintsPolicy", false),
  };
}

void read_spread_args(Value args, PluginArgs& result) {
  allow_fields(args, {"apiVersion", "kind", "defaultingType", "defaultConstraints"});
  const Value type = args["defaultingType"];
  result.spread.system_defaults = type.string().empty() || read_choice(type, {"System", "List"}) == 0;
  std::set<std::pair<Symbol, bool>> seen;
  for (const Value item : args["defaultConstraints"].items()) {
    if (result.spread.system_defaults) args["defaultConstraints"].fail("needs defaultingType: List");
    const auto& constraint = result.spread.default_constraints.emplace_back(read_default_constraint(item));
    if (!seen.emplace(constraint.topology_key, constraint.do_not_schedule).second) {
      item.fail("an earlier constraint has the same topologyKey and whenUnsatisfiable");
    }
  }
}

void read_pod_affinity_args(Value args, PluginArgs& result) {
  allow_fields(args, {"apiVersion", "kind", "hardPodAffinityWeight", "ignorePreferredTermsOfExistingPods"});
  auto& [hard_weight, ignore_preferred] = result.pod_affinity;
  hard_weight = read_in_range(args["hardPodAffinityWeight"], {0, 100}, hard_weight);
  ignore_preferred = args["ignorePreferredTermsOfExistingPods"].boolean();
}

void read_preemption_args(Value args, PluginArgs& result) {
  allow_fields(args, {"apiVersion", "kind", "minCandidateNodesPercentage", "minCandidateNodesAbsolute"});
  auto& [percentage, absolute] = result.preemption;
  percentage = read_in_range(args["minCandidateNodesPercentage"], {0, 100}, percentage);
  absolute = read_in_range(args["minCandidateNodesAbsolute"], {}, absolute);
  if (percentage == 0 && absolute == 0) {
    args["minCandidateNodesAbsolute"].fail("cannot be 0 when minCandidateNodesPercentage is 0 too");
  }
}

void read_volume_binding_args(Value args, PluginArgs& result) {
  allow_fields(args, {"apiVersion", "kind", "bindTimeoutSeconds", "shape"});
  if (const Value timeout = args["bindTimeoutSeconds"]) {
    result.bind_timeout = std::chrono::seconds(read_in_range(timeout, {}, 0));
  }
  if (args["shape"].size() > 0) result.volume_binding_shape = read_shape(args);
}

void read_dynamic_resources_args(Value args, PluginArgs& /*result*/) {
  allow_fields(args, {"apiVersion", "kind", "filterTimeout"});
  read_duration(args["filterTimeout"]);
}

struct ArgsReader {
  std::string_view plugin;
  void (*read)(Value args, PluginArgs& result);
};
constexpr ArgsReader kArgsReaders[] = {
    {"DefaultPreemption", read_preemption_args},
    {"DynamicResources", read_dynamic_resources_args},
    {"InterPodAffinity", read_pod_affinity_args},
    {"NodeAffinity", read_node_affinity_args},
    {"NodeResourcesBalancedAllocation", read_balance_args},
    {"NodeResourcesFit", read_fit_args},
    {"PodTopologySpread", read_spread_args},
    {"VolumeBinding", read_volume_binding_args},
};

}  // namespace

PluginArgs read_plugin_args(Value plugin_config, const model::Release& release) {
  PluginArgs result;
  std::set<std::string> seen;
  for (const Value item : plugin_config.items()) {
    allow_fields(item, {"name", "args"});
    const std::string name(item.required("name").string());
    refuse_removed_plugin(item["name"], release);
    if (!seen.insert(name).second) item["name"].fail(quote(name) + " is configured twice");

    const Value args = item["args"];
    const auto* reader = std::find_if(std::begin(kArgsReaders), std::end(kArgsReaders),
                                      [&](const ArgsReader& candidate) { return candidate.plugin == name; });
    if (reader == std::end(kArgsReaders)) {
      if (args) result.others.emplace_back(name, args.json());
      continue;
    }
    if (args["apiVersion"]) read_choice(args["apiVersion"], {kConfigurationVersion});
    if (args["kind"]) read_choice(args["kind"], {name + "Args"});
    if (name == "VolumeBinding" && args["shape"] && !release.storage_capacity_scoring &&
        !release.volume_capacity_priority) {
      args["shape"].fail("needs the feature gate StorageCapacityScoring, which is off");
    }
    reader->read(args, result);
  }
  return result;
}

}  // namespace stowage::kube
