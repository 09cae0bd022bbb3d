#include "tests/api/random_changes.h"

#include <fmt/core.h>

#include "tests/api/support.h"

namespace stowage::api_test {
namespace {

std::string random_pod(testing::Random& random, const std::string& name, const std::string& node_name) {
  const std::string app = random.pick({"red", "blue"});
  const std::string selector = fmt::format("labelSelector: {{matchLabels: {{app: {}}}}}", app);
  const std::string rule = random.pick<std::string>(
      {"", "",
       "topologySpreadConstraints: [{maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, " +
           selector + "}]",
       "affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: "
       "[{topologyKey: kubernetes.io/hostname, " +
           selector + "}]}}"});
  const char* gang = random.percent(20) ? "kueue.x-k8s.io/pod-group-name: gang" : "";
  const char* ports = random.percent(20) ? "{containerPort: 80, hostPort: 80}" : "";
  const int cpu = random.between(1, 3);
  const int priority = random.between(0, 2);
  return fmt::format(R"(
apiVersion: v1
kind: Pod
metadata:
  name: {0}
  uid: uid-{0}
  labels: {{app: {1}, {2}}}
  annotations: {{kueue.x-k8s.io/pod-group-total-count: "2"}}
spec:
  containers: [{{name: c, resources: {{requests: {{cpu: {3}}}}}, ports: [{4}]}}]
  priority: {5}
  nodeName: "{6}"
  {7})",
                     name, app, gang, cpu, ports, priority, node_name, rule);
}

RandomChange unguarded_change(testing::Random& random) {
  const std::string host = fmt::format("n{}", random.between(0, 5));
  const std::string name = fmt::format("p{}", random.between(0, 19));
  const std::string uid = "uid-" + name;
  const auto said = [](auto answer) { return fmt::format("{}", answer); };
  switch (random.between(0, 13)) {
    case 0:
    case 1: {
      Node added = node(host, random.pick({"4", "8"}));
      added.labels["zone"] = random.pick({"east", "west"});
      return [=](Session& session) { return said(session.put(added).size()); };
    }
    case 2:
      return [=](Session& session) { return said(session.remove("Node", "", host)); };
    case 3:
      return [=](Session& session) { return said(session.remove_pod(uid)); };
    case 4:
      return [=](Session& session) { return said(session.confirm(uid)); };
    case 5:
      return [=](Session& session) { return said(session.forget(uid)); };
    case 6:
      return [=](Session& session) { return outcome(session.place(session.displace(host))); };
    case 7:
      return [=](Session& session) { return session.assume(uid, host), ""; };
    case 8:
    case 9: {
      const Preemption preemption = random.pick({Preemption::evict, Preemption::nominate});
      return [=](Session& session) { return outcome(session.place({.preemption = preemption})); };
    }
    default: {
      const std::string text = random_pod(random, name, random.percent(25) ? host : "");
      return [=](Session& session) { return said(session.put(text).size()); };
    }
  }
}

}  // namespace

RandomChange random_change(testing::Random& random) {
  return [change = unguarded_change(random)](Session& session) {
    std::string answer;
    const Refusal refused = refusal([&] { answer = change(session); });
    return answer + refused.text;
  };
}

}  // namespace stowage::api_test
