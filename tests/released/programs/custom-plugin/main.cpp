// Two plugins: one keeps pods off nodes with dirty power and prefers the cleanest, and one holds
// production pods until somebody approves them.

#include <stowage/cluster.h>

#include <algorithm>
#include <iostream>
#include <string>

namespace {

using stowage::NodeView;
using stowage::PodView;

constexpr const char* kConfiguration = R"(
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
profiles:
- plugins:
    multiPoint:
      enabled:
      - {name: Carbon, weight: 5}
      - {name: Approval}
)";

int grams_per_kwh(const NodeView& node) {
  return std::stoi(std::string(node.label("example.com/carbon").value_or("1000")));
}

stowage::Plugin carbon() {
  return {
      .name = "Carbon",
      // It reads a label of the node and one of the pod, so its answers are cached until those change.
      .reads = stowage::Reads::node_spec,
      .key = [](const PodView& pod) { return std::string(pod.label("example.com/max-carbon").value_or("")); },
      .filter =
          [](const PodView& pod, const NodeView& node) {
            const auto most = pod.label("example.com/max-carbon");
            if (!most || grams_per_kwh(node) <= std::stoi(std::string(*most)))
              return stowage::Verdict::pass();
            return stowage::Verdict::never("node(s) had too dirty power");
          },
      .score = [](const PodView&,
                  const NodeView& node) { return std::clamp(100 - grams_per_kwh(node) / 10, 0, 100); },
  };
}

stowage::Plugin approval() {
  return {.name = "Approval", .permit = [](const PodView& pod, const NodeView&) {
            return pod.ns() == "production" ? stowage::Permit::hold("waits for approval")
                                            : stowage::Permit::allow();
          }};
}

void run() {
  stowage::Cluster cluster({.configuration = kConfiguration, .plugins = {carbon(), approval()}});
  const stowage::Resources size = {{"cpu", "8"}, {"memory", "32Gi"}};
  cluster.put(stowage::Node{.name = "coal", .labels = {{"example.com/carbon", "820"}}, .allocatable = size});
  cluster.put(stowage::Node{.name = "wind", .labels = {{"example.com/carbon", "11"}}, .allocatable = size});

  cluster.put(stowage::Pod{.name = "report", .requests = {{"cpu", "1"}}});
  cluster.put(stowage::Pod{.name = "strict", .labels = {{"example.com/max-carbon", "5"}}});
  cluster.put(stowage::Pod{.ns = "production", .name = "checkout", .requests = {{"cpu", "2"}}});
  for (const stowage::Placement& row : cluster.place()) {
    std::cout << row.pod.str() << ": " << to_string(row.status);
    if (!row.node.empty()) std::cout << " on " << row.node;
    if (!row.message.empty()) std::cout << " (" << row.message << ')';
    std::cout << '\n';
  }

  // confirm() allows a held pod, and forget() would reject it.
  if (cluster.confirm("production/checkout")) std::cout << "production/checkout: approved\n";
}

}  // namespace

int main() {
  try {
    run();
  } catch (const stowage::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
