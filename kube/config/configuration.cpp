#include "kube/config/configuration.h"

#include <set>

#include "kube/config/extenders.h"
#include "kube/config/fields.h"
#include "kube/config/plugin_args.h"
#include "kube/config/plugin_lists.h"
#include "kube/input/document.h"

namespace stowage::kube {
namespace {

std::optional<std::int32_t> read_sampling(Value object, std::optional<std::int32_t> fallback) {
  const Value percentage = object["percentageOfNodesToScore"];
  return percentage ? read_in_range(percentage, {0, 100}, 0) : fallback;
}

std::vector<model::Profile> read_profiles(Value root, const engine::Registry& registry) {
  std::vector<Value> items;
  for (const Value item : root["profiles"].items()) items.push_back(item);
  if (items.empty()) items.push_back(Value{});  // One profile, with every field absent.

  const std::optional<std::int32_t> sampling = read_sampling(root, std::nullopt);
  std::vector<model::Profile> profiles;
  std::set<model::Symbol> names;
  std::string common_sorter;
  for (const Value item : items) {
    allow_fields(item, {"schedulerName", "percentageOfNodesToScore", "plugins", "pluginConfig"});
    model::Profile& profile = profiles.emplace_back();
    if (const Value name = items.size() > 1 ? item.required("schedulerName") : item["schedulerName"]) {
      profile.scheduler_name = model::Symbol(name.string());
      if (profile.scheduler_name.empty()) name.fail("must not be empty");
      if (!names.insert(profile.scheduler_name).second) name.fail("an earlier profile has this name");
    }
    profile.percentage_of_nodes_to_score = read_sampling(item, sampling);
    profile.args = read_plugin_args(item["pluginConfig"], registry.release());
    const std::string sorter = read_plugin_lists(item["plugins"], registry, profile);
    if (common_sorter.empty()) common_sorter = sorter;
    if (!sorter.empty() && sorter != common_sorter) {
      item["plugins"]["queueSort"].fail(
          "all profiles share one queue, so they need the same queueSort plugin");
    }
  }
  return profiles;
}

model::Configuration::LeaderElection read_leader_election(Value value) {
  allow_fields(value, {"leaderElect", "leaseDuration", "renewDeadline", "retryPeriod", "resourceLock",
                       "resourceName", "resourceNamespace"});
  model::Configuration::LeaderElection election;
  election.enabled = value["leaderElect"].boolean(true);
  const auto read_period = [&](std::string_view field, std::chrono::milliseconds& period) {
    if (const auto given = read_duration(value[field]); given.count() != 0) period = given;
  };
  read_period("leaseDuration", election.lease_duration);
  read_period("renewDeadline", election.renew_deadline);
  read_period("retryPeriod", election.retry_period);
  if (const auto ns = value["resourceNamespace"].string(); !ns.empty()) election.resource_namespace = ns;
  // The Lease's `resourceName` is ignored: a file shared with kube-scheduler would make both compete for one
  // Lease.
  value["resourceName"].string();
  const bool names_lock = !value["resourceLock"].string().empty();

  if (!election.enabled) return election;
  if (names_lock) read_choice(value["resourceLock"], {"leases"});
  if (election.lease_duration <= election.renew_deadline) {
    value.fail_at("leaseDuration", "must be longer than renewDeadline");
  }
  return election;
}

// These tune kube-scheduler's own process. A mistake in them is refused, and they have no other effect.
void check_process_settings(Value root) {
  read_in_range(root["parallelism"], {.least = 1}, 1);
  for (const char* flag : {"enableProfiling", "enableContentionProfiling", "delayCacheUntilActive"}) {
    root[flag].boolean();
  }
  const Value client = root["clientConnection"];
  allow_fields(client, {"kubeconfig", "acceptContentTypes", "contentType", "qps", "burst"});
  for (const char* text : {"kubeconfig", "acceptContentTypes", "contentType"}) client[text].string();
  client["qps"].number();
  read_in_range(client["burst"], {}, 0);
}

void read_backoff(Value root, model::Configuration& configuration) {
  const auto read_seconds = [&](std::string_view field, std::chrono::seconds& seconds) {
    if (root[field]) seconds = std::chrono::seconds(read_in_range(root[field], {.least = 1}, 1));
  };
  read_seconds("podInitialBackoffSeconds", configuration.pod_initial_backoff);
  read_seconds("podMaxBackoffSeconds", configuration.pod_max_backoff);
  if (configuration.pod_max_backoff < configuration.pod_initial_backoff) {
    const Value culprit =
        root[root["podMaxBackoffSeconds"] ? "podMaxBackoffSeconds" : "podInitialBackoffSeconds"];
    culprit.fail("podMaxBackoffSeconds, by default 10, must be at least podInitialBackoffSeconds");
  }
}

}  // namespace

model::Configuration read_configuration(std::string_view bytes, const std::string& file,
                                        const engine::Registry& registry) {
  const Document document = Document::parse(bytes, file);
  const Value root = document.root();
  if (!root) throw InputError({file}, "is empty; it should hold a KubeSchedulerConfiguration");
  read_choice(root.required("kind"), {"KubeSchedulerConfiguration"});
  read_choice(root.required("apiVersion"), {kConfigurationVersion});
  allow_fields(root,
               {"apiVersion", "kind", "profiles", "extenders", "percentageOfNodesToScore", "parallelism",
                "podInitialBackoffSeconds", "podMaxBackoffSeconds", "leaderElection", "clientConnection",
                "enableProfiling", "enableContentionProfiling", "delayCacheUntilActive"});
  check_process_settings(root);

  model::Configuration configuration{.release = registry.release()};
  configuration.profiles = read_profiles(root, registry);
  read_extenders(root["extenders"], configuration);
  read_backoff(root, configuration);
  configuration.leader_election = read_leader_election(root["leaderElection"]);
  return configuration;
}

}  // namespace stowage::kube
