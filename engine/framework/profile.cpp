#include "engine/framework/profile.h"

#include <algorithm>

#include "engine/framework/attempt_error.h"

namespace stowage::engine {

Version ActivePlugin::objects_version(const Cluster& cluster) const {
  if (info.reads_kinds.empty()) return 0;
  if (const Journal* affected = plugin->affected_nodes()) return affected->version();
  Version sum = 0;
  for (const Kind kind : info.reads_kinds) sum += cluster.objects().version(kind);
  return sum;
}

void require_valid_score(const ActivePlugin& plugin, std::int64_t score) {
  if (is_valid_score(score)) return;
  throw AttemptError("applying score defaultWeights on Score plugins: plugin \"" + plugin.info.name +
                     "\" returns an invalid score " + std::to_string(score) +
                     ", it should in the range of [0, 100] after normalizing");
}

Profile::Profile(const model::Profile& configured, const Registry& registry)
    : scheduler_name(configured.scheduler_name),
      percentage_of_nodes_to_score(configured.percentage_of_nodes_to_score),
      preemption(configured.args.preemption),
      scored_resources(configured.args.fit.resources),
      missing(configured.missing),
      has_scores(!configured.score.empty()) {
  const auto activate = [&](const std::string& name) -> ActivePlugin* {
    for (ActivePlugin& active : plugins) {
      if (active.info.name == name) return &active;
    }
    if (const PluginInfo* info = registry.find(name)) {
      plugins.push_back({*info, info->make ? info->make(configured.args) : std::make_unique<Plugin>()});
      return &plugins.back();
    }
    if (std::find(missing.begin(), missing.end(), name) == missing.end()) missing.push_back(name);
    return nullptr;
  };
  const auto assign_turns = [&](const std::vector<std::string>& names,
                                ActivePlugin::Turn ActivePlugin::*turn) {
    for (std::uint32_t i = 0; i < names.size(); ++i) {
      if (ActivePlugin* active = activate(names[i])) active->*turn = i;
    }
  };
  const auto set_flags = [&](const std::vector<std::string>& names, bool ActivePlugin::*flag) {
    for (const std::string& name : names) {
      if (ActivePlugin* active = activate(name)) active->*flag = true;
    }
  };
  assign_turns(configured.filter, &ActivePlugin::filter);
  assign_turns(configured.pre_filter, &ActivePlugin::pre_filter);
  assign_turns(configured.reserve, &ActivePlugin::reserve);
  assign_turns(configured.permit, &ActivePlugin::permit);
  set_flags(configured.pre_enqueue, &ActivePlugin::pre_enqueue);
  set_flags(configured.pre_score, &ActivePlugin::pre_score);
  for (std::uint32_t i = 0; i < configured.score.size(); ++i) {
    if (ActivePlugin* active = activate(configured.score[i].name)) {
      active->score = i;
      active->weight = configured.score[i].weight;
    }
  }
  for (const std::string& name : configured.post_filter) {
    if (const ActivePlugin* active = activate(name)) post_filters.push_back(active - plugins.data());
  }
  for (const ActivePlugin& active : plugins) {
    if (!active.info.make) continue;
    const bool is_never_skipped = active.filter_fails() || active.score_fails();
    keyed.push_back({active.plugin.get(), static_cast<std::uint16_t>(&active - plugins.data()),
                     static_cast<std::uint8_t>(is_never_skipped ? 0 : active.info.only_for_pods_with),
                     is_never_skipped});
    if (keyed.back().only_for_pods_with == 0) keyed_without_features.push_back(keyed.back());
  }
}

Profiles::Profiles(const model::Configuration& configuration, const Registry& registry,
                   std::vector<Symbol> adopted)
    : adopted_(std::move(adopted)) {
  profiles_.reserve(configuration.profiles.size());
  for (const model::Profile& profile : configuration.profiles) profiles_.emplace_back(profile, registry);
}

const Profile* Profiles::find(const Symbol& scheduler_name) const {
  for (const Profile& profile : profiles_) {
    if (profile.scheduler_name == scheduler_name) return &profile;
  }
  const bool adopted = std::find(adopted_.begin(), adopted_.end(), scheduler_name) != adopted_.end();
  return adopted && !profiles_.empty() ? profiles_.data() : nullptr;
}

}  // namespace stowage::engine
