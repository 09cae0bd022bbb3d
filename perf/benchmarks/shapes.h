#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "model/node.h"
#include "model/pod.h"

// The generated workloads of reference/ as model objects, defaulted and admitted. They follow the same
// distributions, but not the same random numbers. Each pod has a spec of its own, as if read from a file.
namespace stowage::perf {

inline constexpr const char* kHostLabel = "kubernetes.io/hostname";
inline constexpr const char* kZoneLabel = "topology.kubernetes.io/zone";

enum class Shape : std::uint8_t {
  basic,               // Identical pods.
  deployment,          // Apps of 2,000 replicas, one after another, with a Service and so default spreading.
  spread,              // Such apps with a hard constraint over zones.
  anti_affinity,       // Such apps with one replica for each host.
  preferred_affinity,  // Such apps with replicas that would rather share a host.
  production,          // Apps of about 25 replicas with a blend of rules, arriving shuffled.
  distinct,            // No two pods ask for the same amounts.
};
inline constexpr std::array kShapes = {Shape::basic,         Shape::deployment,         Shape::spread,
                                       Shape::anti_affinity, Shape::preferred_affinity, Shape::production,
                                       Shape::distinct};
std::string_view name_of(Shape shape);

struct Scenario {
  std::vector<model::NodeRef> nodes;
  std::vector<model::ObjectRef> objects;  // Neither nodes nor pods.
  std::vector<model::PodRef> running;
  std::vector<model::PodRef> waiting;
};

struct Size {
  std::size_t nodes = 5'000;
  std::size_t pods = 10'000;
  std::size_t zones = 3;
  std::uint64_t seed = 1;
};

// Nodes of four sizes, two running pods on each, and `size.pods` to place.
Scenario make_scenario(Shape shape, Size size);

// A cluster at work: 20 `production` pods for each node, each with an owner. None waits.
Scenario make_running_scenario(std::size_t nodes, std::uint64_t seed = 1);

// The parts, for scenarios of other shapes.
model::ResourceList cpu_and_memory(std::int64_t cpu_milli, std::int64_t memory_bytes);
std::shared_ptr<model::Node> make_node(std::string_view name, model::ResourceList allocatable);
std::shared_ptr<model::Pod> make_pod(std::string_view name, const model::Symbol& app,
                                     model::ResourceList requests);

inline constexpr std::int64_t kMiB = std::int64_t{1} << 20;

}  // namespace stowage::perf
