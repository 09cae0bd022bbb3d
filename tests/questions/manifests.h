#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "stowage/questions.h"

// Short YAML for the questions' tests. Each function gives one document; arguments are members of flow maps.
namespace stowage::questions_test {

inline std::string node(std::string_view name, int cpus, std::string_view labels = "",
                        std::string_view spec = "") {
  return fmt::format(R"(---
{{apiVersion: v1, kind: Node, metadata: {{name: {0}, labels: {{kubernetes.io/hostname: {0}, {2}}}}},
  spec: {{{3}}}, status: {{allocatable: {{cpu: {1}, memory: 64Gi, pods: 110}}}}}}
)",
                     name, cpus, labels, spec);
}

struct Shape {
  std::string app = "web";
  std::string container = "resources: {requests: {cpu: 1}}";
  std::string spec = {};
  std::string metadata = {};
  std::string status = {};  // Only for a pod.

  std::string body(std::string_view more_metadata = "", std::string_view more_spec = "") const {
    return fmt::format(
        "metadata: {{{}labels: {{app: {}}}, {}}}, spec: {{{}containers: [{{name: c, image: i, {}}}], {}}}",
        more_metadata, app, metadata, more_spec, container, spec);
  }
};

inline std::string cpus(int count) { return fmt::format("resources: {{requests: {{cpu: {}}}}}", count); }

inline std::string spread_over(std::string_view key, std::string_view more = "") {
  return fmt::format(
      "topologySpreadConstraints: [{{topologyKey: {}, maxSkew: 1, whenUnsatisfiable: DoNotSchedule, "
      "labelSelector: {{matchLabels: {{app: web}}}}, {}}}]",
      key, more);
}

inline std::string_view api_version_of(std::string_view kind) {
  if (kind == "Job") return "batch/v1";
  if (kind == "Node" || kind == "Pod") return "v1";
  return kind.ends_with("Set") ? "apps/v1" : "example.com/v1";
}

// An empty `owner` gives a pod without a controller, and an empty `node_name` one that waits.
inline std::string pod(std::string_view name, std::string_view node_name, const Shape& shape = {},
                       std::string_view owner = "ReplicaSet") {
  std::string metadata = fmt::format("name: {}, ", name);
  if (!owner.empty()) {
    metadata += fmt::format(
        "ownerReferences: [{{apiVersion: {2}, kind: {0}, name: {1}, uid: {1}, controller: true}}], ", owner,
        shape.app, api_version_of(owner));
  }
  return fmt::format("---\n{{apiVersion: v1, kind: Pod, {}, status: {{{}}}}}\n",
                     shape.body(metadata, fmt::format("nodeName: '{}', ", node_name)), shape.status);
}

inline std::string workload(std::string_view kind, std::string_view spec, const Shape& shape = {}) {
  return fmt::format(
      "---\n{{apiVersion: apps/v1, kind: {0}, metadata: {{name: {1}}}, "
      "spec: {{selector: {{matchLabels: {{app: {1}}}}}, template: {{{2}}}, {3}}}}}\n",
      kind, shape.app, shape.body(), spec);
}

inline std::string deployment(int replicas, const Shape& shape = {}) {
  return workload("Deployment", fmt::format("replicas: {}", replicas), shape);
}

inline std::string object(std::string_view members) { return fmt::format("---\n{{{}}}\n", members); }

inline std::string job(std::string_view spec) {
  return object(
      fmt::format("apiVersion: batch/v1, kind: Job, metadata: {{name: web}}, spec: {{template: {{{}}}, {}}}",
                  Shape{.spec = "restartPolicy: Never"}.body(), spec));
}

inline std::string budget(std::string_view app, std::string_view spec, std::string_view status = "") {
  return object(
      fmt::format("apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {{name: {0}}}, "
                  "spec: {{selector: {{matchLabels: {{app: {0}}}}}, {1}}}, status: {{{2}}}",
                  app, spec, status));
}

// As in "web-0=a web-1=unschedulable".
inline std::string outcome(const Placements& rows) {
  std::string text;
  for (const Placement& row : rows) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", row.pod.name,
                        row.status == Status::placed ? row.node : to_string(row.status));
  }
  return text;
}

// As in "web stuck 1/3, db complete 2/2".
inline std::string workloads(const WhatIf& answer) {
  std::string text;
  for (const WorkloadResult& row : answer.pods.workloads()) {
    text += fmt::format("{}{} {} {}/{}", text.empty() ? "" : ", ", row.name, to_string(row.status),
                        row.placed, row.wanted);
  }
  return text;
}

struct Loaded {
  explicit Loaded(const std::string& state, const std::string& applied = {}, const Options& setup = {})
      : cluster(setup) {
    std::vector<Input> inputs = {Input::from_bytes(state)};
    if (!applied.empty()) inputs.push_back(Input::from_bytes(applied, Input::Role::apply));
    options.batch = cluster.load(inputs);
  }

  Capacity capacity(CapacityQuestion question = {}) const {
    question.options = options;
    return stowage::capacity(cluster, question);
  }
  WhatIf what_if(WhatIfQuestion question) const {
    question.options = options;
    return stowage::what_if(cluster, question);
  }

  Cluster cluster;
  QuestionOptions options;
};

}  // namespace stowage::questions_test
