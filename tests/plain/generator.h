#pragma once

#include <string>
#include <vector>

#include "model/configuration.h"
#include "tests/plain/device_generator.h"
#include "tests/plain/world.h"
#include "tests/support/builders.h"
#include "tests/support/seeds.h"

namespace stowage::plain {

// Draws objects from few names and values, so that they often concern each other.
// The seed also picks which features are on: a rule decides more often when the others are off.
class Generator {
 public:
  Generator(std::uint64_t seed, int node_count);

  model::Configuration configuration();
  std::vector<ObjectRef> cluster();

  Symbol node_name();  // Not always of a node that exists.
  NodeRef node(const Symbol& name);
  NodeRef edited(const Node& node);
  PodRef running_pod();
  PodRef edited(const PodState& running);
  // A Namespace, Service, controller, budget, storage or device object.
  ObjectRef object();
  // Waiting pods, after the objects that they need.
  std::vector<ObjectRef> burst();
  std::vector<ObjectRef> gang();

  testing::Random random;

 private:
  struct Features {
    bool resources, nodes, spread, affinity, priorities, volumes, configuration, devices;
  };

  bool sometimes(bool feature, int percent) { return feature && random.percent(percent); }
  Symbol numbered(const std::string& prefix, int count);
  Symbol any_namespace() { return random.pick<Symbol>({"default", "default", "default", "ml", "shop"}); }
  Symbol any_topology();
  std::optional<LabelSelector> pod_selector(const Symbol& app);
  model::NodeSelectorTerm node_term();
  testing::TestTerm pod_term(const Symbol& app);
  testing::TestPod app(const Symbol& name);
  testing::TestPod replica(const testing::TestPod& app);
  void add_requests(testing::TestPod& pod);
  void add_node_rules(testing::TestPod& pod);
  void add_counting_rules(testing::TestPod& pod, const Symbol& app);

  // These are in configuration_generator.cpp.
  model::Release any_release();
  void vary(model::Profile& profile);
  void vary(model::PluginArgs& args);

  // These are in storage_generator.cpp.
  void add_volumes(testing::TestPod& pod);
  void add_own_claims(testing::TestPod& pod, std::vector<ObjectRef>& objects);
  std::vector<ObjectRef> storage();
  ObjectRef storage_object();
  ObjectRef claim(const Symbol& ns, const Symbol& name, const Pod* owner = nullptr);
  ObjectRef volume(const Symbol& name, bool is_bound);
  ObjectRef storage_class(const Symbol& name);
  ObjectRef csi_node(const Symbol& name);

  const int node_count_;
  DeviceGenerator devices_{random};
  Features on_{};
  int rack_count_ = 0;
  int serial_ = 0;
  std::vector<testing::TestPod> apps_;
  model::Release release_;
};

}  // namespace stowage::plain
