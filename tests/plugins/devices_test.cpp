// The bounds of the device allocator. tests/plain and tests/recorded check its answers.
#include <doctest/doctest.h>

#include "plugins/devices/allocator.h"
#include "tests/support/builders.h"

namespace stowage::plugins::devices {
namespace {

// One node with GPUs, each of which has a serial number and shares a bus with others.
class GpuNode {
 public:
  explicit GpuNode(int gpus, int gpus_per_bus = 1) {
    using Type = model::DeviceAttribute::Type;
    auto slice = std::make_shared<model::ResourceSlice>();
    slice->name = slice->driver = "gpu";
    slice->pool = slice->nodes.node_name = node_->name;
    for (int i = 0; i < gpus; ++i) {
      const model::Symbol number(std::to_string(i));
      const model::Symbol bus(std::to_string(i / gpus_per_bus));
      slice->devices.push_back(
          {number, {{"serial", "gpu", number, Type::Int}, {"bus", "gpu", bus, Type::Int}}});
    }
    auto device_class = std::make_shared<model::DeviceClass>();
    device_class->name = "gpu";
    objects_.put(slice);
    objects_.put(device_class);
  }

  Inventory inventory() const { return {objects_, model::default_release()}; }

  SearchResult search_for(model::ResourceClaimSpec spec) const {
    const Inventory all = inventory();
    SelectorCache selectors(all);
    Requests requests;
    requests.add_claim(std::make_shared<const model::ResourceClaimSpec>(std::move(spec)), objects_,
                       selectors);
    return search(requests, {model::default_release(), all, Usage(all), all.devices_of(*node_), *node_});
  }

 private:
  model::NodeRef node_ = testing::TestNode("n").build();
  model::ObjectStore objects_;
};

// A request for each count. With `on_one_bus`, each has a constraint of its own.
model::ResourceClaimSpec gpu_requests(const std::vector<int>& counts, bool on_one_bus = false) {
  model::ResourceClaimSpec spec;
  for (const int count : counts) {
    const model::Symbol name("r" + std::to_string(spec.requests.size()));
    spec.requests.push_back(
        {name, {{.name = name, .result_name = name, .class_name = "gpu", .count = count}}});
    if (on_one_bus)
      spec.constraints.push_back({model::DeviceConstraint::Rule::MatchAttribute, "gpu", "bus", {name}});
  }
  return spec;
}

TEST_CASE("asking for more devices than are free fails in few steps") {
  const GpuNode node(16);
  CHECK(node.search_for(gpu_requests({17})).steps == 16);
  for (const std::vector<int>& counts : {std::vector{17}, std::vector{8, 9}, std::vector<int>(17, 1)}) {
    const SearchResult result = node.search_for(gpu_requests(counts));
    CHECK(result.outcome == SearchResult::Outcome::no_solution);
    CHECK(result.steps < 1000);
  }
  CHECK(node.search_for(gpu_requests({8, 8})).choices.size() == 16);
}

TEST_CASE("devices that no request can tell apart are tried once") {
  const SearchResult result = GpuNode(32, 16).search_for(gpu_requests({9, 9, 9}, true));
  CHECK(result.outcome == SearchResult::Outcome::no_solution);
  CHECK(result.steps < 10'000);
}

TEST_CASE("a search that passes its bound is unknown") {
  // There are enough devices for thirteen pairs, but only twelve buses, and there are 12! ways to find that
  // out.
  const SearchResult result = GpuNode(36, 3).search_for(gpu_requests(std::vector<int>(13, 2), true));
  CHECK(result.outcome == SearchResult::Outcome::unknown);
  CHECK(result.text == "the search for devices on the node n takes more than 1000000 steps");
}

TEST_CASE("a selector runs once for the devices that agree on what it reads") {
  const Inventory inventory = GpuNode(16, 8).inventory();
  CHECK(SelectorAnswers("device.driver == 'gpu'", inventory).evaluations() == 1);
  const SelectorAnswers by_bus("device.attributes.gpu.bus == 1", inventory);
  CHECK(by_bus.evaluations() == 2);
  CHECK(by_bus.of(7) == Answer::no);
  CHECK(by_bus.of(8) == Answer::yes);
  CHECK(SelectorAnswers("device.attributes.gpu.all(id, id != '')", inventory).evaluations() == 16);
}

}  // namespace
}  // namespace stowage::plugins::devices
