#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/scheduler.h"
#include "tests/support/builders.h"

namespace stowage::testing {

// kube-scheduler's default profile, scoring every node.
model::Configuration default_configuration();

// A decision in plain strings, which doctest can print.
struct Outcome {
  explicit Outcome(const engine::Decision& made);

  engine::Status status;
  std::string node;
  std::string message;
  std::string nominated_node;
  std::string victims;  // Their names, most important first, with spaces between.
  engine::Decision decision;
};

// A scheduler with the built-in plugins.
class Fixture {
 public:
  explicit Fixture(const model::Configuration& configuration = default_configuration(),
                   engine::SchedulerOptions options = {});
  // The default profile, with one more plugin.
  explicit Fixture(engine::PluginInfo plugin, engine::SchedulerOptions options = {});

  Fixture& add(const TestNode& node) { return add(node.build()); }
  Fixture& add(const TestPod& pod) { return add(pod.build()); }
  Fixture& add(model::ObjectRef object);

  // These add the pods to the cluster, where they stay, placed or not.
  Outcome place(const TestPod& pod, const engine::PlaceOptions& options = {});
  std::vector<Outcome> place_all(const std::vector<TestPod>& pods, const engine::PlaceOptions& options = {});
  // Tries a pod that already waits in the cluster.
  Outcome retry(const Symbol& name, const engine::PlaceOptions& options = {}, const Symbol& ns = "default");

  // These leave the cluster as it was.
  Outcome trial(const TestPod& pod, const engine::PlaceOptions& options = {});
  engine::Explanation explain(const TestPod& pod);
  // The names of the nodes that the pod fits on, with spaces between.
  std::string feasible(const TestPod& pod);
  // What kube-scheduler says of one node, with ", " between the reasons. Empty if the pod fits there.
  std::string reasons(const TestPod& pod, const Symbol& node);
  // One plugin's normalised, unweighted score for each scored node, as in "a=100 b=0".
  std::string scores(const TestPod& pod, std::string_view plugin);

  engine::Scheduler& scheduler() { return scheduler_; }
  engine::Cluster& cluster() { return scheduler_.cluster(); }

 private:
  engine::Registry registry_;
  engine::Scheduler scheduler_;
};

}  // namespace stowage::testing
