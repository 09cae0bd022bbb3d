#include "kube/config/plugin_lists.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "kube/config/fields.h"

namespace stowage::kube {
namespace {

// The engine keeps gangs together in every profile, so it does this plugin's work without it.
const std::string kCoscheduling = "Coscheduling";

// The `enabled` and `disabled` lists of one extension point.
struct PluginSet {
  PluginSet(Value value, const model::Release& release) {
    allow_fields(value, {"enabled", "disabled"});
    for (const Value item : value["disabled"].items()) disabled.insert(read_entry(item).name);
    for (const Value item : value["enabled"].items()) {
      model::WeightedPlugin plugin = read_entry(item);
      refuse_removed_plugin(item["name"], release);
      if (plugin.name == "*") item["name"].fail("\"*\" can only be disabled");
      if (!weights.emplace(plugin.name, plugin.weight).second) {
        item["name"].fail(quote(plugin.name) + " is already enabled here");
      }
      enabled.push_back(std::move(plugin));
    }
  }

  static model::WeightedPlugin read_entry(Value item) {
    allow_fields(item, {"name", "weight"});
    const Value name = item.required("name");
    if (name.string().empty()) name.fail("must not be empty");
    // An absent weight is 1, whatever the plugin's default is.
    // Upstream lets a negative weight pass, but the engine's search relies on scores that only add.
    const std::int32_t weight = read_in_range(item["weight"], {}, 0);
    return {std::string(name.string()), weight == 0 ? 1 : weight};
  }

  bool enables(const std::string& name) const { return weights.contains(name); }
  bool disables(const std::string& name) const { return disabled.contains(name) || disabled.contains("*"); }

  std::vector<model::WeightedPlugin> enabled;
  std::map<std::string, std::int64_t> weights;
  std::set<std::string> disabled;
};

class PluginListMerger {
 public:
  PluginListMerger(Value plugins, const engine::Registry& registry) : plugins_(plugins), registry_(registry) {
    const PluginSet own(plugins["multiPoint"], registry.release());
    std::set<std::string> defaults;
    for (const auto& [info, enabled_by_default] : registry.entries()) {
      if (!enabled_by_default || own.disables(info.name)) continue;
      multi_point_.push_back(
          {info.name, own.enables(info.name) ? own.weights.at(info.name) : info.default_weight});
      defaults.insert(info.name);
    }
    for (const model::WeightedPlugin& plugin : own.enabled) {
      if (registry.find(plugin.name) == nullptr) {
        missing_.insert(plugin.name);
      } else if (!defaults.contains(plugin.name)) {
        multi_point_.push_back(plugin);
      }
    }
  }

  // What runs at one point, in order. It includes the missing plugins that the point itself enables.
  std::vector<model::WeightedPlugin> merge(std::string_view field, engine::Point point) {
    const PluginSet own(plugins_[field], registry_.release());
    check_enabled(field, point);
    std::vector<model::WeightedPlugin> inherited;
    std::set<std::string> overridden;
    for (const model::WeightedPlugin& plugin : multi_point_) {
      if ((registry_.find(plugin.name)->points & point) == 0 || own.disables(plugin.name)) continue;
      if (own.enables(plugin.name)) {
        overridden.insert(plugin.name);
      } else {
        inherited.push_back(plugin);
      }
    }
    std::vector<model::WeightedPlugin> merged = own.enabled;
    const auto rest = std::stable_partition(
        merged.begin(), merged.end(), [&](const auto& plugin) { return overridden.contains(plugin.name); });
    merged.insert(rest, inherited.begin(), inherited.end());
    return merged;
  }

  // The same, but only those that can run.
  std::vector<model::WeightedPlugin> present(std::string_view field, engine::Point point) {
    std::vector<model::WeightedPlugin> merged = merge(field, point);
    std::erase_if(merged, [&](const auto& plugin) { return missing_.contains(plugin.name); });
    return merged;
  }

  std::vector<std::string> names(std::string_view field, engine::Point point) {
    std::vector<std::string> names;
    for (model::WeightedPlugin& plugin : present(field, point)) names.push_back(std::move(plugin.name));
    return names;
  }

  const std::set<std::string>& missing() const { return missing_; }

 private:
  void check_enabled(std::string_view field, engine::Point point) {
    for (const Value item : plugins_[field]["enabled"].items()) {
      const Value name = item["name"];
      const engine::PluginInfo* info = registry_.find(name.string());
      if (info == nullptr) {
        missing_.emplace(name.string());
      } else if ((info->points & point) == 0) {
        name.fail(fmt::format("{} is not a {} plugin", info->name, field));
      }
    }
  }

  Value plugins_;
  const engine::Registry& registry_;
  std::vector<model::WeightedPlugin> multi_point_;  // All are in the registry.
  std::set<std::string> missing_;
};

}  // namespace

void refuse_removed_plugin(Value name, const model::Release& release) {
  if (release.in_tree_volume_limit_plugins) return;
  for (const std::string_view removed : {"AzureDiskLimits", "CinderLimits", "EBSLimits", "GCEPDLimits"}) {
    if (name.string() == removed) {
      name.fail(fmt::format("Kubernetes no longer has {}; NodeVolumeLimits does its work", removed));
    }
  }
}

std::string read_plugin_lists(Value plugins, const engine::Registry& registry, model::Profile& profile) {
  allow_fields(plugins, {"multiPoint", "preEnqueue", "queueSort", "preFilter", "filter", "postFilter",
                         "preScore", "score", "reserve", "permit", "preBind", "bind", "postBind"});
  PluginListMerger merger(plugins, registry);
  profile.pre_enqueue = merger.names("preEnqueue", engine::kPreEnqueue);
  profile.pre_filter = merger.names("preFilter", engine::kPreFilter);
  profile.filter = merger.names("filter", engine::kFilter);
  profile.post_filter = merger.names("postFilter", engine::kPostFilter);
  profile.pre_score = merger.names("preScore", engine::kPreScore);
  profile.score = merger.present("score", engine::kScore);
  profile.reserve = merger.names("reserve", engine::kReserve);
  profile.permit = merger.names("permit", engine::kPermit);
  // These extension points do not affect where a pod goes, so their lists are only validated.
  merger.merge("preBind", engine::kPreBind);
  merger.merge("postBind", engine::kPostBind);
  auto sorters = merger.merge("queueSort", engine::kQueueSort);
  const auto binders = merger.merge("bind", engine::kBind);
  profile.missing.assign(merger.missing().begin(), merger.missing().end());
  if (std::erase(profile.missing, kCoscheduling) > 0) {
    // Its queue order is PrioritySort's, with each gang's members together.
    std::erase_if(sorters, [](const auto& plugin) { return plugin.name == kCoscheduling; });
    if (sorters.empty()) sorters.push_back({"PrioritySort", 1});
  }

  // A missing plugin in multiPoint may be the one that sorts or binds.
  const bool is_complete = profile.missing.empty();
  if (sorters.size() > 1 || (sorters.empty() && is_complete)) {
    plugins.fail_at("queueSort",
                    fmt::format("a profile needs exactly one queueSort plugin, not {}", sorters.size()));
  }
  if (binders.empty() && is_complete) plugins.fail_at("bind", "a profile needs at least one bind plugin");
  return sorters.empty() ? "" : sorters.front().name;
}

}  // namespace stowage::kube
