#pragma once

#include <absl/container/inlined_vector.h>

#include <cstdint>
#include <span>
#include <vector>

#include "engine/cluster/types.h"
#include "model/release.h"
#include "parallel/prefetch.h"

namespace stowage::engine {

struct NodeRecord;
struct PodSet;

struct ScalarRequest {
  Symbol name;
  std::int64_t amount = 0;
  bool operator==(const ScalarRequest&) const = default;
};

// A pod's effective request, rounded as the scheduler rounds it.
struct Requests {
  std::int64_t cpu_milli = 0;
  std::int64_t memory_bytes = 0;
  std::int64_t ephemeral_bytes = 0;
  std::vector<ScalarRequest> scalars;

  static Requests from(const model::ResourceList& list);
  // Any tracked resource; 0 for the others.
  std::int64_t of(const Symbol& name) const;
};

// What most pods lack, as bits. A plugin that deals only with some of these is spared the other pods.
enum PodFeature : std::uint8_t {
  kHostPorts = 1 << 0,
  kVolumes = 1 << 1,
  kSchedulingGates = 1 << 2,
  kResourceClaims = 1 << 3,
  kScalarRequests = 1 << 4,
  kNeededNodeFeatures = 1 << 5,
};

// Whether the API server's PodTopologyLabels plugin copies this label from a node to its pods.
bool is_copied_topology_label(const Symbol& key);

// A pod that the cluster holds, waiting or on a node. Its address is stable.
struct alignas(64) PodRecord {
  struct Membership {
    PodSet* set;
    std::uint32_t position;
  };

  // PodIndex and the counters read only `pod`, `node` and `sets`, which fill one cache line.
  PodRef pod;                               // Null while the id is free.
  NodeRecord* node = nullptr;               // Placing sets this, and leaves `pod->node_name` empty.
  absl::InlinedVector<Membership, 2> sets;  // The PodSets of its labels and of its affinity terms.

  NodeRecord* nominated = nullptr;  // Only while it waits.
  PodId id{};
  std::int32_t priority = 0;
  model::Time start_time = model::kNoTime;  // Pods placed here count on from kNoTime, so they are latest.
  std::uint64_t arrival = 0;                // Input order.
  Requests requests;                        // What it adds to upstream's NodeInfo.Requested.
  std::int64_t non_zero_cpu_milli = 0;
  std::int64_t non_zero_memory_bytes = 0;
  std::uint32_t position = 0;  // In `node->pods`.
  std::uint8_t features = 0;   // Bits of PodFeature.
  bool in_gang = false;
  bool has_plain_requests = false;  // No pod-level request and no resize, so every plugin reads the same.
  bool sidecars_hold_ports = true;
  bool takes_topology_labels = false;  // Once it is on a node, it has that node's zone and region labels.
  std::uint32_t position_in_namespace = 0;  // For PodIndex.
  std::uint32_t volume_count = 0;
  PodRecord* older_namesake = nullptr;

  // Sets `pod`, and the members that depend only on it: priority, requests and features.
  void read(PodRef next, const model::Release& release);
  // These two count the labels that the API server copies from its node.
  bool is_selected_by(const LabelSelector& selector) const;
  bool has_labels() const;
  std::vector<model::ContainerPort> host_ports() const;
  bool has_host_ports() const { return (features & kHostPorts) != 0; }
  bool is_waiting() const { return node == nullptr && !pod->terminating && !pod->is_finished(); }
};

// What a node offers and what its pods take of it. The members from `cpu_milli` on fill one cache line,
// which is all that placing a pod of only cpu and memory reads.
struct NodeUsage {
  struct Amounts {
    std::int64_t allocatable = 0;
    std::int64_t requested = 0;
    bool operator==(const Amounts&) const = default;
  };
  struct Scalar {
    Symbol name;
    Amounts amounts;
    bool operator==(const Scalar&) const = default;
  };

  Amounts ephemeral_bytes;
  std::vector<Scalar> scalars;  // In order of the names' hashes.
  // A set, as upstream: when two pods hold the same port, removing either frees it.
  std::vector<model::ContainerPort> host_ports;

  Amounts cpu_milli;
  Amounts memory_bytes;
  std::int64_t non_zero_cpu_milli = 0;
  std::int64_t non_zero_memory_bytes = 0;
  Amounts pods;

  Amounts scalar(const Symbol& name) const;
  // Any tracked resource but `pods`.
  Amounts of(const Symbol& name) const;

  void set_allocatable(const model::ResourceList& allocatable);
  void add(const PodRecord& pod);
  void remove(const PodRecord& pod);
  bool operator==(const NodeUsage&) const = default;

 private:
  void book(const PodRecord& pod, std::int64_t sign);
  Amounts& scalar_entry(const Symbol& name);
};

// A node name and the pods that refer to it. Its address is stable.
struct alignas(64) NodeRecord {
  NodeUsage usage;
  NodeRef node;  // The last known object if it is not live, and null if it never was.
  NodeIndex index = kNoNode;
  bool live = false;  // Its Node exists. Pods on a node that is not live count nowhere.
  Symbol name;
  std::vector<const PodRecord*> nominees;
  absl::InlinedVector<const PodRecord*, 15> pods;  // Inline, so it is prefetched with the rest.

  std::vector<const PodRecord*> pods_with_volumes;  // Those of `pods`, for the volume plugins' indices.

  // It only fills an index that is kept for a node to come. Its `node` is blank.
  bool is_spare() const { return name.empty(); }

  // These prefetch the lines that rules read and, for the second, those that binding a pod writes.
  void prefetch_to_read() const {
    parallel::prefetch_line(&usage.cpu_milli);
    parallel::prefetch_line(&node);
    parallel::prefetch_line(&pods);
  }
  void prefetch_to_bind() const {
    prefetch_to_read();
    parallel::prefetch_line(reinterpret_cast<const char*>(&pods) + parallel::kLineBytes);
  }
};

// A node as a plugin sees it: the real one, or a private view with pods added or removed.
struct NodeView {
  using Pods = std::span<const PodRecord* const>;

  explicit NodeView(const NodeRecord& real) : record(real), usage(real.usage), pods(real.pods) {}
  NodeView(const NodeRecord& real, const NodeUsage& own_usage, Pods own_pods, Pods own_added,
           Pods own_removed)
      : record(real), usage(own_usage), pods(own_pods), added(own_added), removed(own_removed) {}

  const Node& node() const { return *record.node; }
  NodeIndex index() const { return record.index; }
  bool is_private() const { return !added.empty() || !removed.empty(); }

  const NodeRecord& record;
  const NodeUsage& usage;  // `usage` and `pods` include `added` and leave out `removed`.
  Pods pods;
  Pods added;  // Shared counters know nothing of these, so a plugin adjusts its counts by them.
  Pods removed;
  bool from_extender = false;  // An extender returned the node as an object: it has no pods and no images.
};

}  // namespace stowage::engine
