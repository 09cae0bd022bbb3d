#include "tests/releases/run.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace stowage::release_test {
namespace {

Batch load_both(Cluster& cluster, const std::string& state, const std::string& applied) {
  return cluster.load(std::array{Input::from_bytes(state), Input::from_bytes(applied, Input::Role::apply)});
}

}  // namespace

Options options_for(std::string_view release, const std::string& profile) {
  const std::size_t space = std::min(release.find(' '), release.size());
  Options options{.threads = 1};
  options.kubernetes_version = release.substr(0, space);
  options.feature_gates = release.substr(space);
  if (!profile.empty()) {
    options.configuration =
        "{apiVersion: kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, profiles: [{" +
        profile + "}]}";
  }
  return options;
}

std::string node(const std::string& name, const NodeParts& parts) {
  return fmt::format(
      "--- {{apiVersion: v1, kind: Node, metadata: {{name: {0}, labels: {{kubernetes.io/hostname: {0}, "
      "{1}}}}}, "
      "spec: {{{2}}}, status: {{allocatable: {{cpu: 16, memory: 16Gi, pods: 110, {3}}}, {4}}}}}\n",
      name, parts.labels, parts.spec, parts.allocatable, parts.status);
}

std::string pod(const std::string& name, const PodParts& parts) {
  const std::string containers =
      parts.cpu.empty()
          ? ""
          : "containers: [{name: main, image: app, resources: {requests: {cpu: " + parts.cpu + "}}}], ";
  return fmt::format(
      "--- {{apiVersion: v1, kind: Pod, metadata: {{name: {}, {}}}, spec: {{{}{}}}, status: {{{}}}}}\n", name,
      parts.metadata, containers, parts.spec, parts.status);
}

std::string object(const std::string& api_version, const std::string& kind, const std::string& name,
                   const std::string& members) {
  return fmt::format("--- {{apiVersion: {}, kind: {}, metadata: {{name: {}}}, {}}}\n", api_version, kind,
                     name, members);
}

Run::Run(const Options& options, const std::string& state, const std::string& applied,
         const PlaceOptions& how)
    : cluster(options), batch(load_both(cluster, state, applied)), rows(cluster.place(batch, how)) {}

std::string Run::outcome() const {
  std::string text;
  for (const Placement& row : rows) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", row.pod.name,
                        row.node.empty() ? to_string(row.status) : row.node);
  }
  return text;
}

std::string Run::message(std::string_view pod) const {
  for (const Placement& row : rows) {
    if (row.pod.name == pod) return std::string(row.message);
  }
  return "no such pod";
}

bool Run::warns_of(std::string_view words) const {
  return std::ranges::any_of(
      batch.warnings(), [&](const std::string& warning) { return warning.find(words) != std::string::npos; });
}

std::int64_t score(const Options& options, const std::string& state, const std::string& applied,
                   std::string_view plugin, std::string_view node) {
  const Run run(options, state, applied, {.explain = "default/p"});
  for (const Explanation::NodeReport& report : run.rows.explanation()->nodes) {
    for (const Explanation::Score& each : report.scores) {
      if (report.name == node && each.plugin == plugin) return each.normalised;
    }
  }
  return 0;
}

}  // namespace stowage::release_test
