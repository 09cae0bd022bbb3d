#include "live/settings.h"

#include <algorithm>
#include <stdexcept>

#include "kube/config/configuration.h"
#include "kube/input/document.h"
#include "kube/input/selector.h"
#include "kube/json/writer.h"
#include "live/observe/log.h"
#include "plugins/registry.h"

namespace stowage::live {
namespace {

using kube::JsonWriter;
using kube::Value;

constexpr std::string_view kDefaultConfiguration =
    R"({"apiVersion":"kubescheduler.config.k8s.io/v1","kind":"KubeSchedulerConfiguration"})";
constexpr std::string_view kPoolPlugin = "NodePool";

// A filter, so that nodes outside the pool stay in the cluster and their pods still count.
Plugin pool_plugin(const std::string& node_selector) {
  model::LabelSelector selector;
  try {
    selector = kube::parse_selector(node_selector);
  } catch (const kube::InputError& error) {
    throw std::runtime_error("--node-selector: " + error.problem());
  }
  return {.name = std::string(kPoolPlugin),
          .reads = Reads::node_spec,
          .key = [](const PodView&) { return std::optional<std::string>(""); },
          .filter =
              [selector](const PodView&, const NodeView& node) {
                model::Labels labels;
                for (const model::Requirement& requirement : selector.requirements) {
                  if (const auto value = node.label(requirement.key.view()))
                    model::set(labels, requirement.key, model::Symbol(*value));
                }
                return selector.matches(labels)
                           ? Verdict::pass()
                           : Verdict::never("node(s) are outside the scheduler's node pool");
              }};
}

JsonWriter with_pool_plugin_first(Value point) {
  JsonWriter json;
  json.add_all(point, {"enabled"}).key("enabled").open_list().value(JsonWriter().add("name", kPoolPlugin));
  for (const Value plugin : point["enabled"].items()) json.value(plugin);
  return json.close();
}

// The profile of that name, or else the only one.
Value profile_to_serve(Value profiles, const std::string& name, std::vector<std::string>& warnings) {
  if (profiles.size() <= 1) return profiles.size() == 1 ? *profiles.items() : Value();
  Value found;
  for (const Value profile : profiles.items()) {
    const std::string_view its_name = profile["schedulerName"].string();
    if (its_name == name) {
      found = profile;
    } else {
      warnings.push_back("profile " + kube::quote(its_name) +
                         " is not served; run an instance under that name");
    }
  }
  if (!found) profiles.fail("none has the schedulerName " + kube::quote(name));
  return found;
}

std::string served_configuration(Value root, const ServeOptions& options,
                                 std::vector<std::string>& warnings) {
  const Value given = profile_to_serve(root["profiles"], options.scheduler_name, warnings);
  JsonWriter plugins;
  if (options.node_selector.empty()) {
    plugins.add_all(given["plugins"]);
  } else {
    // Named at both points, it runs before the other filters, whatever else is disabled.
    plugins.add_all(given["plugins"], {"multiPoint", "filter"})
        .add("multiPoint", with_pool_plugin_first(given["plugins"]["multiPoint"]))
        .add("filter", with_pool_plugin_first(given["plugins"]["filter"]));
  }
  JsonWriter profile;
  profile.add_all(given, {"schedulerName", "plugins"})
      .add("schedulerName", options.scheduler_name)
      .add("plugins", plugins);
  return JsonWriter().add_all(root, {"profiles"}).key("profiles").open_list().value(profile).close().str();
}

}  // namespace

const model::ExtenderConfig* Settings::binding_extender() const {
  const auto& extenders = configuration.extenders;
  const auto found =
      std::ranges::find_if(extenders, [](const auto& each) { return !each.bind_verb.empty(); });
  return found == extenders.end() ? nullptr : &*found;
}

std::string kubeconfig_path(const ServeOptions& options, const std::optional<std::string>& configuration) {
  if (!options.kubeconfig.empty() || !configuration) return options.kubeconfig;
  const kube::Document document = kube::Document::parse(*configuration, options.config_path);
  return std::string(document.root()["clientConnection"]["kubeconfig"].string());
}

Settings make_settings(const ServeOptions& options, const std::optional<std::string>& configuration) {
  const std::string& name = options.scheduler_name;
  // Taking a Lease of the control plane, such as kube-scheduler, would stop that component.
  const bool is_reserved = name.starts_with("kube-") || name.ends_with("controller-manager");
  Settings settings{.scheduler_name = name, .lease_name = is_reserved ? "stowage-" + name : name};
  if (!model::is_dns_subdomain(settings.lease_name))
    throw std::runtime_error("--scheduler-name: " + kube::quote(name) +
                             " is not a DNS subdomain, such as stowage");
  if (name == "default-scheduler")
    settings.warnings.emplace_back(
        "kube-scheduler takes the pods of default-scheduler too, unless it is stopped");

  // Read as it was written first, so that an error names the user's own line.
  const std::string_view text = configuration ? *configuration : kDefaultConfiguration;
  const std::string file = configuration ? options.config_path : "configuration";
  const engine::Registry registry =
      plugins::built_in(model::Release(options.kubernetes_version, options.feature_gates));
  if (registry.release().gang_scheduling)
    throw std::runtime_error("--feature-gates: serve does not schedule native gangs");
  kube::read_configuration(text, file, registry);
  const kube::Document document = kube::Document::parse(text, file);
  const Value root = document.root();

  settings.cluster_options = {.configuration = served_configuration(root, options, settings.warnings),
                              .configuration_name = file,
                              .threads = options.threads,
                              .warn = [](const std::string& warning) {
                                log(Level::warning, "an extender failed", JsonWriter().add("error", warning));
                              }};
  settings.cluster_options.kubernetes_version = options.kubernetes_version;
  settings.cluster_options.feature_gates = options.feature_gates;
  if (!options.node_selector.empty()) settings.cluster_options.plugins = {pool_plugin(options.node_selector)};
  settings.configuration = kube::read_configuration(settings.cluster_options.configuration, file, registry);
  settings.kubeconfig = kubeconfig_path(options, configuration);

  const auto& election = settings.configuration.leader_election;
  if (election.enabled && election.renew_deadline <= election.retry_period * 1.2)
    root["leaderElection"].fail("renewDeadline must be more than 1.2 times retryPeriod");
  return settings;
}

}  // namespace stowage::live
