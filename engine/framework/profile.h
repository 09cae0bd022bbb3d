#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "engine/framework/plugin.h"

namespace stowage::engine {

// A plugin as one profile runs it.
struct ActivePlugin {
  // Its position in one of the profile's lists.
  using Turn = std::optional<std::uint32_t>;

  PluginInfo info;
  std::unique_ptr<Plugin> plugin;
  bool pre_enqueue = false;
  Turn pre_filter;
  Turn filter;
  bool pre_score = false;
  Turn score;
  std::int64_t weight = 0;
  Turn reserve;
  Turn permit;

  // Grows when an object of a kind that the plugin reads has changed its answer on some node.
  Version objects_version(const Cluster& cluster) const;

  // Upstream's errors when a configuration has disabled the step that prepares another.
  bool filter_fails() const { return filter && !pre_filter && !info.error_without_pre_filter.empty(); }
  bool score_fails() const { return score && !pre_score && !info.error_without_pre_score.empty(); }
};

// Throws upstream's error unless a final score is within 0..100.
void require_valid_score(const ActivePlugin& plugin, std::int64_t score);

// A profile of the configuration, with its plugins made.
struct Profile {
  // A plugin whose key() is part of a class key. This is small, as each pod reads all of them.
  struct Keyed {
    const Plugin* plugin;
    std::uint16_t position;           // In `plugins`.
    std::uint8_t only_for_pods_with;  // As in PluginInfo.
    bool is_never_skipped;            // It fails for want of its PreFilter or PreScore, whatever the pod.
  };

  Profile(const model::Profile& configured, const Registry& registry);

  Symbol scheduler_name;
  std::optional<std::int32_t> percentage_of_nodes_to_score;
  model::DefaultPreemptionArgs preemption;
  std::vector<model::WeightedResource>
      scored_resources;  // NodeResourcesFit's, which also choose a native gang's domain.
  std::vector<ActivePlugin> plugins;
  std::vector<Keyed> keyed;
  std::vector<Keyed> keyed_without_features;  // Those of them that a pod without any PodFeature needs.

  std::vector<std::size_t> post_filters;  // Positions in `plugins`.
  std::vector<std::string> missing;
  bool has_scores = false;
};

// The profiles of a scheduler, and whose pods each takes.
class Profiles {
 public:
  Profiles(const model::Configuration& configuration, const Registry& registry, std::vector<Symbol> adopted);

  // Null if no profile takes the pods of this scheduler.
  const Profile* find(const Symbol& scheduler_name) const;
  const std::vector<Profile>& all() const { return profiles_; }

 private:
  std::vector<Profile> profiles_;
  std::vector<Symbol> adopted_;
};

}  // namespace stowage::engine
