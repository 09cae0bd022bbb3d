#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "stowage/error.h"
#include "stowage/export.h"
#include "stowage/objects.h"
#include "stowage/placement.h"
#include "stowage/plugin.h"

// Threads. Any thread may call a Cluster at any time. Its changes take effect one after another, and each
// const call sees the whole of the last one that was committed. A Transaction belongs to one thread at a
// time. Batch, Placements and Explanation never change, so they can be shared freely.
//
// A parameter called `pod` is a UID, or "namespace/name". Calls that are refused throw Error.
namespace stowage {

// Such as "0.1.0".
STOWAGE_EXPORT std::string_view version();

struct Options {
  std::string configuration = {};  // A KubeSchedulerConfiguration as JSON or YAML. Empty: the default.
  std::string configuration_name = "configuration";  // What errors call it.
  int threads = 0;  // 0 works in the caller's TBB arena, which by default has every core.
  bool cache = true;
  std::optional<std::uint64_t> seed = {};  // Breaks ties at random, repeatably, and not by node name.
  std::vector<std::string> adopt = {};     // Scheduler names whose pods go to the first profile.
  std::vector<Plugin> plugins = {};
  // Told of each extender's error that kube-scheduler would only log. Any thread may call it; it must not
  // throw.
  std::function<void(const std::string& warning)> warn = {};
  ApplyOptions apply = {};
  // The release to behave as, from "1.31" to "1.37", such as "v1.33.4-eks-1". Empty: 1.34, with a warning
  // if the input shows another. version_of() finds the one that an input shows.
  std::string kubernetes_version = {};
  std::string feature_gates = {};  // As in Kubernetes: "A=true,B=false".
  bool keep_manifests = false;     // For saved_state(). It costs time and memory.
  // The API server's admission plugins to turn on, such as "ExtendedResourceToleration", or with a '-' off.
  std::vector<std::string> admission_plugins = {};
  // These two need `apply.controllers`. Files that add to the table of custom kinds, each by its `path` or
  // `bytes`; and kinds that make no pods, as "Kind" or "Kind.group".
  std::vector<Input> kinds = {};
  std::vector<std::string> ignored_kinds = {};
};

// Of the inputs of state: the API server's version in a snapshot, or else the newest `kubeletVersion`. Empty
// if there is neither. It reads the inputs, so they cannot be pipes that load() is to read too.
STOWAGE_EXPORT std::string version_of(std::span<const Input> inputs, int threads = 0);

// What a Cluster and a Transaction both do.
class STOWAGE_EXPORT Session {
 public:
  // ---- Objects

  // Adds or replaces all the objects of these inputs, which may refer to each other in any order.
  // A pod that the API server would refuse is left out, and gets a `rejected` row when the batch is placed.
  Batch load(std::span<const Input> inputs);
  Batch load(const Input& input);
  // Like load() of one input of state, but a pod that the API server would refuse is an error.
  // An assumed pod keeps its room when its update shows no node, and is confirmed when it shows one.
  Batch put(std::string_view json_or_yaml);
  Batch put(const Node& node);
  Batch put(const Pod& pod);

  // `kind` is as in a manifest, with its group where needed: "Node", "PodGroup.scheduling.volcano.sh".
  // A node's pods stay, and count nowhere. These two return false if there is no such object.
  bool remove(std::string_view kind, std::string_view ns, std::string_view name);
  bool remove_pod(std::string_view pod);
  // Takes the pods off a node and makes them wait. DaemonSet, static, finished and terminating pods stay.
  Batch displace(std::string_view node);

  // ---- Placing. A pod that gets a node is assumed there. Give the waiting members of a gang in one call.

  // Every waiting pod.
  Placements place(const PlaceOptions& options = {});
  // Those of a batch that still wait.
  Placements place(const Batch& batch, const PlaceOptions& options = {});
  // These pods, which must all be waiting.
  Placements place(std::span<const std::string> pods, const PlaceOptions& options = {});
  Placements place(std::string_view pod, const PlaceOptions& options = {});

  // Gives a waiting pod room on a node, unchecked.
  void assume(std::string_view pod, std::string_view node);
  // Records that an assumed or held pod is bound. These two return false if it is neither, or is gone.
  bool confirm(std::string_view pod);
  // Makes an assumed or held pod wait again, and gives back the volumes that it took.
  bool forget(std::string_view pod);
  // Holds room for a waiting pod. An empty node drops its nomination.
  void nominate(std::string_view pod, std::string_view node);

  // ---- Questions

  // The nodes that a waiting pod fits on now, in name order. None for a gated pod.
  std::vector<std::string> feasible_nodes(std::string_view pod) const;
  // What would happen if a waiting pod were placed now, with its gang if it has one, and why.
  Explanation explain(std::string_view pod) const;
  // How many more pods like this one fit, up to `limit`, evicting nobody. A gang's minimum and topology key
  // are left aside. A count that `control` stops throws Error. For whole workloads and more detail, see
  // capacity() in questions.h.
  std::size_t count_copies(std::string_view pod, std::size_t limit, const Control& control = {}) const;

  std::vector<std::string> nodes() const;  // In name order.
  std::vector<PodInfo> pods() const;       // In the order in which they came.
  std::vector<PodInfo> pods_on(std::string_view node) const;
  std::optional<PodInfo> find_pod(std::string_view pod) const;
  std::size_t node_count() const;
  std::size_t pod_count() const;
  // The release that it behaves as, such as "1.34".
  std::string kubernetes_version() const;
  // Whether some profile takes the pods that name this scheduler.
  bool handles(std::string_view scheduler_name) const;

  // Rebuilds totals, counters and caches from the objects, and names each difference.
  std::vector<std::string> self_check() const;

 protected:
  struct State;
  explicit Session(std::unique_ptr<State> state);
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  friend struct api::Access;
  std::unique_ptr<State> state_;
};

// Changes that nobody else sees before commit(). Undoing them costs as much as making them.
// It is rolled back if it is destroyed while open.
class STOWAGE_EXPORT Transaction final : public Session {
 public:
  enum class Savepoint : std::uint64_t {};

  Savepoint savepoint();
  // Undoes all since the savepoint, which stays usable. Later savepoints end.
  void rollback_to(Savepoint savepoint);

  // Either one ends the transaction.
  void commit();
  void rollback();

 private:
  friend class Cluster;
  explicit Transaction(std::unique_ptr<State> state);
};

// Nodes, pods and the other objects that placement reads, kept ready for the next question.
class STOWAGE_EXPORT Cluster final : public Session {
 public:
  explicit Cluster(const Options& options = {});

  // One at a time. While it is open, other changes to the cluster are refused, and questions go on.
  Transaction begin();
  // A transaction that cannot commit. Any number may be open, beside questions and changes.
  Transaction trial() const;

  // What was odd about the configuration.
  const std::vector<std::string>& warnings() const;
};

}  // namespace stowage
