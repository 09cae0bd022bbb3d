#include "tests/api/support.h"

#include <fmt/core.h>

namespace stowage::api_test {

Node node(const std::string& name, const std::string& cpu) {
  return {.name = name,
          .labels = {{"kubernetes.io/hostname", name}},
          .allocatable = {{"cpu", cpu}, {"memory", "16Gi"}}};
}

Pod pod(const std::string& name, const std::string& cpu, const std::string& node_name, int priority) {
  return {.name = name,
          .uid = "uid-" + name,
          .requests = {{"cpu", cpu}},
          .node_name = node_name,
          .priority = priority};
}

Cluster two_nodes(const Options& options) {
  Cluster cluster(options);
  cluster.put(node("a"));
  cluster.put(node("b"));
  return cluster;
}

Batch load_both(Session& session, std::string_view state, std::string_view applied) {
  // In the wrong order, which must not matter.
  const Input inputs[] = {Input::from_bytes(applied, Input::Role::apply), Input::from_bytes(state)};
  return session.load(inputs);
}

std::string outcome(const Placements& rows) {
  std::string text;
  for (const Placement& row : rows) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", row.pod.name,
                        row.status == Status::placed ? row.node : to_string(row.status));
  }
  return text;
}

std::string contents(const Session& session) {
  std::string text;
  for (const std::string& name : session.nodes()) text += name + '\n';
  for (const PodInfo& one : session.pods()) {
    text += fmt::format("{}/{} {} on {} for {}: {} {} {}\n", one.ns, one.name, one.uid, one.node,
                        one.nominated_node, one.priority, one.waiting, one.assumed);
  }
  return text;
}

Refusal refusal(const std::function<void()>& call) {
  try {
    call();
    return {};
  } catch (const Error& error) {
    return {error.code(), error.what()};
  }
}

}  // namespace stowage::api_test
