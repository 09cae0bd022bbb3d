#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "stowage/cluster.h"

// Questions about a cluster, or about a transaction's view of one. None changes it.
namespace stowage {

// ---- How full the nodes are

struct Usage {
  struct Amount {
    std::int64_t allocatable = 0;
    std::int64_t requested = 0;
    // What is free, if the node is not cordoned and has room for one more typical pod, and otherwise 0.
    // That is `typical_gpu_pod` for `gpus`, and otherwise `typical_pod`.
    std::int64_t usable = 0;
  };
  struct NodeUsage {
    std::string name;
    std::string zone;
    bool cordoned = false;
    Amount cpu_milli;
    Amount memory_bytes;
    Amount gpus;  // Every resource named <vendor>/gpu.
    Amount pods;
  };
  struct PodSize {
    std::int64_t cpu_milli = 0;
    std::int64_t memory_bytes = 0;
    std::int64_t gpus = 0;
  };

  std::vector<NodeUsage> nodes;  // In name order.
  PodSize typical_pod = {};      // The median requests of the pods on nodes.
  PodSize typical_gpu_pod = {};  // And of those that have a GPU, or one GPU if none has.
};
STOWAGE_EXPORT Usage usage(const Session& cluster);

// ---- The cluster itself

// A snapshot to load as state, in which assumed pods run on their nodes. It needs Options::keep_manifests.
STOWAGE_EXPORT std::string saved_state(const Session& cluster);

// What capacity and what-if questions share.
struct QuestionOptions {
  Batch batch = {};           // What load() returned. The question places its applied pods.
  bool with_pending = false;  // Place the other waiting pods too.
  bool preempt = false;
  bool usage = false;  // Fill in the answer's `usage`.
  // Progress counts sets, pods or scenarios. A question that is stopped throws Error.
  Control control = {};
  bool save_state = false;  // Fill in the answer's `state`: the saved_state() that the question leads to.
};

// ---- How many more fit

struct CapacityQuestion {
  QuestionOptions options = {};
  std::optional<std::int64_t> limit = {};
  std::vector<std::string> excluded_nodes = {};  // Taken to be gone, with their pods.
  std::string group_by = {};                     // A node label.
};

struct Capacity {
  struct Share {
    std::string name;
    std::int64_t pods = 0;
  };

  std::int64_t sets = 0;
  std::size_t pods_per_set = 0;
  Status ended_by = Status::placed;  // That of `pod`, or `placed` if the limit was reached.
  std::string pod;                   // The pod of the set whose copy got no node.
  std::string message;
  std::vector<Share> nodes;                  // Those that got pods, in the order of their first.
  std::vector<Share> groups;                 // By value, with an empty one for the nodes that lack the label.
  std::optional<std::int64_t> quota_allows;  // Set if a ResourceQuota allows fewer sets.
  Usage usage;
  std::string state = {};
  std::vector<std::string> warnings = {};
};

// Places copies of the applied pods, a whole set at a time, until a set does not fit.
STOWAGE_EXPORT Capacity capacity(const Session& cluster, const CapacityQuestion& question);

// ---- What if nodes go or come

// How the nodes of a scenario are lost.
enum class FailAs { both, deletion, outage };

struct WhatIfQuestion {
  struct Nodes {
    std::vector<std::string> names = {};
    std::vector<std::string> selectors = {};  // As with `kubectl -l`. Each must match some node.
  };

  struct Like {
    std::string node = {};
    std::optional<Input> input = {};
  };

  QuestionOptions options = {};
  Nodes drained = {};
  Nodes deleted = {};
  // The node to add copies of: its name, or an input that holds one node.
  std::string like_node = {};
  std::optional<Input> like_input = {};
  std::optional<std::int64_t> count = 1;  // Of each node to copy. Unset: as few as are found to be enough.
  std::vector<Like> more_likes = {};      // Further nodes to copy.
  Nodes failed = {};              // They turn unreachable, stay in the cluster, and their pods never end.
  FailAs fail_as = FailAs::both;  // Only for fail_each() and try_failures().
};

struct WhatIf {
  struct Blocker {
    std::string budget;                    // namespace/name
    std::int64_t evictions = 0;            // That the drain needs.
    std::int64_t disruptions_allowed = 0;  // Before the drain.
    bool for_good = false;                 // Else the drain only has to wait for replacements.
  };
  // A pod that is on a drained node in the end, or was placed on a failed one.
  struct Stranded {
    std::string pod;  // namespace/name
    std::string node;
    std::string reason;
  };

  // The replacements of the displaced pods, under the old names. Then the applied pods, with `with_pending`
  // the other waiting ones, and the rejected. Its workloads() are those that are applied or had a pod to
  // move.
  Placements pods;
  std::vector<std::string> displaced_from;  // Row i was on node i. The later rows were not displaced.
  std::vector<std::string> lost;            // Pods that nothing makes again, each as namespace/name.
  std::vector<Blocker> blocked_by;          // The budgets that refuse an eviction.
  std::size_t nodes_drained = 0;
  std::size_t nodes_deleted = 0;
  std::int64_t nodes_added = 0;
  // If no number of new nodes is enough: a pod that gets none with a new node to spare, and its message.
  // `nodes_added` is then the fewest that place as many pods as any number does.
  std::string stuck_pod;
  std::string stuck_message;
  std::vector<std::string> warnings;  // About `like_input`.
  Usage usage;
  std::string state = {};
  std::size_t displaced = 0;  // A pod whose replacement is never made counts, but has no row.
  std::vector<Stranded> stranded;
  std::size_t nodes_failed = 0;
  std::vector<std::int64_t> nodes_added_like;  // For each node to copy. They add up to `nodes_added`.
  bool preemption_might_help = false;  // With `preempt`, more pods might fit, or fewer nodes be enough.
};
STOWAGE_EXPORT WhatIf what_if(const Session& cluster, const WhatIfQuestion& question);

// `lost` and `unplaced` are for deleted nodes, and those `_in_outage` for failed ones. The other numbers are
// the larger of the two cases.
struct Scenario {
  std::string value;
  std::size_t nodes = 0;
  std::size_t displaced = 0;
  std::size_t lost = 0;
  std::size_t unplaced = 0;  // Displaced and applied pods that got no node.
  std::size_t unknown = 0;   // Those of them, and the applied workloads, whose status is `unknown`.
  std::string pod;           // The first that is unplaced or stuck, and its message.
  std::string message;
  std::size_t lost_in_outage = 0;
  std::size_t unplaced_in_outage = 0;
  std::size_t stuck = 0;  // Stranded pods, and applied workloads that are stuck.
};

// The fields after `scenarios` are as in WhatIf, for all scenarios together.
struct Failures {
  std::vector<Scenario> scenarios;
  std::int64_t nodes_added = 0;
  std::vector<std::int64_t> nodes_added_like;
  std::string stuck_pod;
  std::string stuck_message;
  bool preemption_might_help = false;
  std::vector<std::string> warnings;
};

// Asks `question` for each value of a node label, once with those nodes deleted too and once with them
// failed. The scenarios are independent, run in parallel, and come in the order of their values. Without a
// count, it adds as few nodes as survive every scenario.
STOWAGE_EXPORT Failures try_failures(const Session& cluster, std::string_view label,
                                     const WhatIfQuestion& question = {});
// The same, for the scenarios alone.
STOWAGE_EXPORT std::vector<Scenario> fail_each(const Session& cluster, std::string_view label,
                                               const WhatIfQuestion& question = {});

// ---- What an explanation comes to

// Nodes are given as positions in Explanation::nodes.
struct Digest {
  struct Reason {
    std::string text;
    std::size_t nodes = 0;
  };
  // A rule and the nodes that it was the first to refuse.
  struct Stage {
    std::string plugin;
    std::size_t removed = 0;
    std::size_t left = 0;
    std::vector<Reason> reasons;  // Commonest first.
  };
  struct Holder {
    std::string pod;     // namespace/name
    std::string amount;  // Of a resource, as a quantity.
    bool nominated = false;
  };
  // What a node lacks: some of a resource, a host port, or a domain without certain pods.
  struct Lack {
    std::string what;       // "cpu", "host port 80/TCP", "anti-affinity on kubernetes.io/hostname"
    std::string requested;  // These three are quantities, and empty unless it is a resource.
    std::string free;
    std::string missing;
    std::vector<Holder> holders;  // Largest first.
  };
  struct Miss {
    std::size_t node = 0;
    std::vector<Lack> lacks;
  };

  std::vector<std::size_t> best;  // The feasible nodes: the chosen one, then by falling total.
  std::size_t tied = 0;           // How many of the first have the same total.
  std::vector<Stage> funnel;      // In filter order.
  std::vector<Miss> misses;       // Nearest first: eviction could help, fewest rules, least missing.
};

// Gives at most `misses` nearest misses or, if `node` is set, only that node's.
STOWAGE_EXPORT Digest digest(const Explanation& explanation, std::size_t misses = 3,
                             std::string_view node = {});

// ---- Any question, as JSON

// Takes a question of the command line, plans included, and gives the JSON of `-o json`. The fields of both
// are in schema.json. What the question loads or places is undone.
STOWAGE_EXPORT std::string ask(const Session& cluster, std::string_view question,
                               const Control& control = {});

}  // namespace stowage
