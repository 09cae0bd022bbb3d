#include "api/plugins/custom_plugins.h"

#include <fmt/core.h>

#include <algorithm>

#include "api/plugins/custom_rule.h"
#include "stowage/error.h"

namespace stowage::api {
namespace {

[[noreturn]] void refuse_plugin(const Plugin& plugin, std::string_view problem) {
  throw Error(Error::Code::invalid_input, fmt::format("plugin \"{}\": {}", plugin.name, problem));
}

unsigned points_of(const Plugin& plugin) {
  return (plugin.filter ? engine::kFilter : 0) | (plugin.score ? engine::kScore : 0) |
         (plugin.reserve || plugin.unreserve ? engine::kReserve : 0) | (plugin.permit ? engine::kPermit : 0);
}

engine::Reads reads_of(const Plugin& plugin) {
  if (!plugin.filter && !plugin.score) return engine::Reads::node_spec;  // It has no answer to go stale.
  switch (plugin.reads) {
    case Reads::node_spec:
      return engine::Reads::node_spec;
    case Reads::node_pods:
      return engine::Reads::node_pods;
    case Reads::anything:
      break;
  }
  return engine::Reads::anything;
}

void validate(const Plugin& plugin) {
  if (plugin.name.empty()) refuse_plugin(plugin, "it needs a name");
  if (points_of(plugin) == 0) refuse_plugin(plugin, "it needs a filter, score, reserve or permit hook");
  if (plugin.reads != Reads::anything && !plugin.key) {
    refuse_plugin(plugin, "it declares what it reads, so it needs a key that says what it reads of a pod");
  }
}

bool enables(const model::Profile& profile, const std::string& name) {
  const auto lists = [&](const std::vector<std::string>& names) {
    return std::find(names.begin(), names.end(), name) != names.end();
  };
  return lists(profile.filter) || lists(profile.reserve) || lists(profile.permit) ||
         std::any_of(profile.score.begin(), profile.score.end(),
                     [&](const auto& one) { return one.name == name; });
}

std::string arguments_for(const std::string& name, const model::PluginArgs& args) {
  for (const auto& [plugin, json] : args.others) {
    if (plugin == name && !json.empty() && json != "null") return json;
  }
  return "{}";
}

std::shared_ptr<const Plugin> fitted(const Plugin& given, const std::string& arguments) {
  auto copy = std::make_shared<Plugin>(given);
  try {
    if (given.configure) given.configure(*copy, arguments);
  } catch (...) {
    refuse_plugin(given, "args: " + current_exception_text());
  }
  if (copy->name != given.name || copy->reads != given.reads || (points_of(*copy) & ~points_of(given)) != 0 ||
      (copy->unreserve && !given.unreserve)) {
    refuse_plugin(given,
                  "configure may replace hooks, but not add any, nor change the name or what it reads");
  }
  validate(*copy);
  return copy;
}

}  // namespace

CustomPlugins::CustomPlugins(const std::vector<Plugin>& plugins) {
  for (const Plugin& plugin : plugins) {
    validate(plugin);
    entries_.push_back({.given = plugin});
  }
}

void CustomPlugins::configure(const model::Configuration& configuration, std::vector<std::string>& warnings) {
  for (Entry& entry : entries_) {
    for (const model::Profile& profile : configuration.profiles) {
      if (!enables(profile, entry.given.name)) continue;
      const std::string arguments = arguments_for(entry.given.name, profile.args);
      if (!entry.configured.contains(arguments)) entry.configured[arguments] = fitted(entry.given, arguments);
    }
    if (entry.configured.empty()) {
      warnings.push_back(fmt::format("no profile enables the plugin {}, so it never runs", entry.given.name));
    }
  }
}

void CustomPlugins::add_to(engine::Registry& registry, ReserveLog& reserves) const {
  for (const Entry& entry : entries_) {
    if (registry.find(entry.given.name) != nullptr)
      refuse_plugin(entry.given, "another plugin has that name");
    const engine::Reads reads = reads_of(entry.given);
    registry.add({.name = entry.given.name,
                  .points = points_of(entry.given),
                  .reads = reads,
                  .prepared_each_attempt = reads == engine::Reads::anything,
                  .scores_only_feasible_nodes = true,
                  .make = [&entry, &reserves](const model::PluginArgs& args) {
                    return adapt_plugin(entry.configured.at(arguments_for(entry.given.name, args)), reserves);
                  }});
  }
}

bool CustomPlugins::any_unreserves() const {
  return std::any_of(entries_.begin(), entries_.end(),
                     [](const Entry& entry) { return static_cast<bool>(entry.given.unreserve); });
}

}  // namespace stowage::api
