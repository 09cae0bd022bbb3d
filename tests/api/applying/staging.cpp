#include "tests/api/applying/staging.h"

#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace stowage::applying_test {

std::string nodes(std::initializer_list<int> cpus, std::string_view spec, int first) {
  std::string text;
  for (const int count : cpus) {
    text += fmt::format(
        "---\n{{apiVersion: v1, kind: Node, metadata: {{name: n{0}, labels: {{kubernetes.io/hostname: n{0}, "
        "topology.kubernetes.io/zone: z{0}}}}}, spec: {{{2}}}, status: {{allocatable: {{cpu: {1}, memory: "
        "64Gi, pods: 110}}}}}}\n",
        first++, count, spec);
  }
  return text;
}

std::string object(std::string_view api_version, std::string_view kind, std::string_view name,
                   std::string_view rest) {
  return fmt::format("---\n{{apiVersion: {}, kind: {}, metadata: {{name: {}}}, {}}}\n", api_version, kind,
                     name, rest);
}

std::string quota(std::string_view hard) {
  return object("v1", "ResourceQuota", "team", fmt::format("spec: {{hard: {{{}}}}}", hard));
}

std::string autoscaler(int least, int most) {
  return object("autoscaling/v2", "HorizontalPodAutoscaler", "web",
                fmt::format("spec: {{scaleTargetRef: {{apiVersion: apps/v1, kind: Deployment, name: web}}, "
                            "minReplicas: {}, maxReplicas: {}}}",
                            least, most));
}

std::string App::yaml() const {
  const bool is_job = kind == "Job" || kind == "CronJob";
  std::string body = fmt::format(
      "template: {{metadata: {{labels: {{app: {}}}}}, spec: {{containers: [{{name: c, image: 'app:{}', "
      "resources: {{requests: {{cpu: {}}}}}, {}}}], {}}}}}",
      name, version, cpus, container, pod);
  if (replicas >= 0 && kind != "DaemonSet")
    body += fmt::format(", {}: {}", is_job ? "parallelism" : "replicas", replicas);
  if (!is_job) body += fmt::format(", selector: {{matchLabels: {{app: {}}}}}", name);
  if (kind == "CronJob") body = fmt::format("schedule: '@daily', jobTemplate: {{spec: {{{}}}}}", body);
  return object(is_job ? "batch/v1" : "apps/v1", kind,
                fmt::format("{}, annotations: {{{}}}", name, annotations),
                fmt::format("spec: {{{}, {}}}", body, spec));
}

App App::with(int App::*field, int value) const {
  App changed = *this;
  changed.*field = value;
  return changed;
}

std::string rolling(std::string_view max_surge, std::string_view max_unavailable, std::string_view field) {
  return fmt::format("{}: {{rollingUpdate: {{maxSurge: {}, maxUnavailable: {}}}}}", field, max_surge,
                     max_unavailable);
}

Staging& Staging::apply(const std::string& manifests, ApplyOptions options) {
  options.controllers = true;
  Cluster cluster({.threads = 1, .apply = options, .keep_manifests = true});
  std::vector<Input> inputs;
  if (!saved_.empty()) inputs.push_back(Input::from_bytes(saved_));
  if (!state_.empty()) inputs.push_back(Input::from_bytes(state_));
  inputs.push_back(Input::from_bytes(manifests, Input::Role::apply));
  const Batch batch = cluster.load(inputs);
  rows_ = cluster.place(batch);
  warnings_ = batch.warnings();
  warnings_.insert(warnings_.end(), rows_.warnings().begin(), rows_.warnings().end());
  CHECK(cluster.self_check().empty());
  pods_ = cluster.pods();
  saved_ = saved_state(cluster);
  state_.clear();
  return *this;
}

std::string Staging::verdicts() const {
  std::string text;
  for (const WorkloadResult& row : rows_.workloads()) {
    text += fmt::format("{}{}={}:{}/{}", text.empty() ? "" : " ", row.name, to_string(row.status), row.placed,
                        row.wanted);
  }
  return text;
}

bool Staging::says(std::string_view words) const {
  return std::ranges::any_of(rows_.workloads(), [&](const WorkloadResult& row) {
    return row.message.find(words) != std::string::npos;
  });
}

bool Staging::warns(std::string_view words) const {
  return std::ranges::any_of(warnings_,
                             [&](const std::string& text) { return text.find(words) != std::string::npos; });
}

std::string Staging::spread() const {
  std::map<std::pair<bool, std::string>, int> counts;
  for (const PodInfo& pod : pods_) ++counts[{pod.node.empty(), pod.node}];
  std::string text;
  for (const auto& [node, count] : counts)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", node.second, count);
  return text;
}

}  // namespace stowage::applying_test
