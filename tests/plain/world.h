#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <tuple>
#include <vector>

#include "model/object_store.h"
#include "model/pod.h"
#include "model/release.h"

// kube-scheduler's cycle with no cache, index or shortcut. It shares only model/ and cel/ with the engine.
namespace stowage::plain {

using model::Kind;
using model::Labels;
using model::LabelSelector;
using model::Node;
using model::NodeRef;
using model::ObjectName;
using model::ObjectRef;
using model::Pod;
using model::PodRef;
using model::Symbol;

// Millicores for cpu, and whole units for the rest.
struct Amounts {
  Amounts() = default;
  explicit Amounts(const model::ResourceList& list);
  std::int64_t of(const Symbol& resource) const;

  std::vector<std::pair<Symbol, std::int64_t>> entries;
};

using HostPort = std::tuple<Symbol, model::Protocol, std::int32_t>;
std::vector<HostPort> ports_of(const Pod& pod, const model::Release& release);

struct PodState {
  ObjectName name() const { return {pod->ns, pod->name}; }
  bool is_running() const { return !node.empty() && !pod->is_finished(); }
  bool is_waiting() const { return node.empty() && !pod->is_finished() && !pod->terminating; }

  PodRef pod;
  Symbol node;
  Symbol nominated_node;
  model::Time start_time = model::kNoTime;
  std::uint64_t arrival = 0;
  Amounts requested;
  Amounts non_zero_requested;
  std::vector<HostPort> ports;
};

// All that decisions depend on. A copy is a savepoint.
struct World {
  void put(const ObjectRef& object);
  void remove(Kind kind, const ObjectName& name);
  void bind(const ObjectName& name, const Symbol& node);
  void unbind(const ObjectName& name);
  // The same, but the pod keeps its claims.
  void take_off_node(const ObjectName& name);
  // With the labels that the API server copies from the pod's node.
  PodRef as_stored(const PodState& state) const;

  model::Release release;
  std::set<Symbol> scheduler_names;  // The pods of other schedulers hold no room as nominees.
  std::map<Symbol, NodeRef> nodes;
  std::map<ObjectName, PodState> pods;
  model::ObjectStore objects;
  std::map<Symbol, std::set<HostPort>> ports;  // Upstream's sets, which depend on the order of events.
  std::size_t cursor = 0;
  std::uint64_t clock = 0;
};

// A node and its pods. Preemption and nominated pods work on a copy.
struct NodeInfo {
  struct Edit {
    const Pod* pod;
    int delta;
  };

  void add(const PodState& pod);
  void remove(const PodState& pod);
  std::int64_t requested(const Symbol& resource) const;
  std::int64_t non_zero_requested(const Symbol& resource) const;
  const Pod& stored(const PodState& pod) const {
    return relabelled.contains(&pod) ? *relabelled.at(&pod) : *pod.pod;
  }
  const Symbol* label(const Symbol& key) const { return model::find(node->labels, key); }

  NodeRef node;
  Amounts allocatable;
  std::vector<const PodState*> pods;
  std::vector<const PodState*> nominees;
  std::map<const PodState*, PodRef> relabelled;  // Where World::as_stored() differs.
  std::set<HostPort> ports;
  std::vector<Edit> edits;  // What add() and remove() did, which plugins apply to their counts.
};

// In name order.
std::vector<NodeInfo> snapshot(const World& world);

}  // namespace stowage::plain
