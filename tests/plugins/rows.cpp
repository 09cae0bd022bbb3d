#include "tests/plugins/rows.h"

#include <doctest/doctest.h>

#include <functional>

namespace stowage::testing {
namespace {

void check_rows(const std::vector<TestNode>& nodes, const std::vector<ClusterRow>& rows,
                const model::Configuration& configuration,
                const std::function<std::string(Fixture&, const TestPod&)>& answer) {
  for (const ClusterRow& row : rows) {
    for (const bool use_cache : {true, false}) {
      CAPTURE(row.name);
      CAPTURE(use_cache);
      Fixture fixture(configuration, {.use_cache = use_cache});
      add_all(fixture, nodes, row.residents);
      for (const model::ObjectRef& object : row.objects) fixture.add(object);
      CHECK(answer(fixture, row.pod) == row.expected);
    }
  }
}

}  // namespace

void add_all(Fixture& fixture, const std::vector<TestNode>& nodes, const std::vector<TestPod>& residents) {
  for (const TestNode& node : nodes) fixture.add(node);
  int count = 0;
  for (TestPod pod : residents) {
    if (pod.pod.name == "resident") pod.name("resident-" + std::to_string(count++));
    fixture.add(pod);
  }
}

void check_reasons(const std::vector<NodeRow>& rows, const model::Configuration& configuration) {
  for (const NodeRow& row : rows) {
    check_rows({row.node}, {{row.name, row.pod, row.reasons, row.residents}}, configuration,
               [&](Fixture& fixture, const TestPod& pod) {
                 // Reasons come from the code for one node, and decisions from that for whole columns.
                 CHECK(fixture.trial(pod).decision.has_node() == row.reasons.empty());
                 return fixture.reasons(pod, row.node.node.name);
               });
  }
}

void check_feasible(const std::vector<TestNode>& nodes, const std::vector<ClusterRow>& rows,
                    const model::Configuration& configuration) {
  check_rows(nodes, rows, configuration,
             [](Fixture& fixture, const TestPod& pod) { return fixture.feasible(pod); });
}

void check_scores(const char* plugin, const std::vector<TestNode>& nodes, const std::vector<ClusterRow>& rows,
                  const model::Configuration& configuration) {
  check_rows(nodes, rows, configuration,
             [&](Fixture& fixture, const TestPod& pod) { return fixture.scores(pod, plugin); });
}

void check_preemption(const std::vector<TestNode>& nodes, const std::vector<ClusterRow>& rows,
                      const model::Configuration& configuration) {
  check_rows(nodes, rows, configuration, [](Fixture& fixture, const TestPod& pod) {
    const Outcome outcome = fixture.place(pod);
    if (outcome.decision.has_node()) return outcome.node + ": " + outcome.victims;
    return outcome.message.substr(outcome.message.rfind(": ") + 2);
  });
}

}  // namespace stowage::testing
