#include "engine/framework/plugin.h"

#include <stdexcept>

namespace stowage::engine {

void Registry::add(PluginInfo info, bool enabled_by_default) {
  if (find(info.name) != nullptr)
    throw std::invalid_argument("a plugin named " + info.name + " already exists");
  entries_.push_back({std::move(info), enabled_by_default});
}

const PluginInfo* Registry::find(std::string_view name) const {
  for (const Entry& entry : entries_) {
    if (entry.info.name == name) return &entry.info;
  }
  return nullptr;
}

model::Configuration Registry::default_configuration() const {
  model::Configuration configuration{.release = release_};
  model::Profile& profile = configuration.profiles.emplace_back();
  for (const Entry& entry : entries_) {
    if (!entry.enabled_by_default) continue;
    const auto join = [&](Point point, std::vector<std::string>& list) {
      if ((entry.info.points & point) != 0) list.push_back(entry.info.name);
    };
    join(kPreEnqueue, profile.pre_enqueue);
    join(kPreFilter, profile.pre_filter);
    join(kFilter, profile.filter);
    join(kPostFilter, profile.post_filter);
    join(kPreScore, profile.pre_score);
    join(kReserve, profile.reserve);
    join(kPermit, profile.permit);
    if ((entry.info.points & kScore) != 0)
      profile.score.push_back({entry.info.name, entry.info.default_weight});
  }
  return configuration;
}

}  // namespace stowage::engine
