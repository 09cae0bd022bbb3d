#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/framework/rule.h"

namespace stowage::engine {

// What a rule reads about a node. The engine derives from this what to cache, and when that is stale.
enum class Reads : std::uint8_t {
  node_spec,  // The Node object. Cached until that node is edited.
  node_pods,  // Also its pods. Cached until that node is edited, or gains or loses a pod.
  counts,     // Other nodes too, through counters or an index. No column; see Filter::remote_version().
  anything,   // Never cached, and a filter is called on just the nodes that kube-scheduler would try.
};

// Upstream's extension points, as bits.
enum Point : std::uint16_t {
  kPreEnqueue = 1 << 0,
  kQueueSort = 1 << 1,
  kPreFilter = 1 << 2,
  kFilter = 1 << 3,
  kPostFilter = 1 << 4,
  kPreScore = 1 << 5,
  kScore = 1 << 6,
  kReserve = 1 << 7,
  kPermit = 1 << 8,
  kPreBind = 1 << 9,
  kBind = 1 << 10,
  kPostBind = 1 << 11,
};

// An attempt that found no node, as one PostFilter plugin sees it.
class FailedAttempt {
 public:
  virtual const PodRecord& pod() const = 0;
  virtual const Cluster& cluster() const = 0;
  // False if the plugin's PreFilter is disabled, or an earlier one refused the pod.
  virtual bool pre_filter_ran() const = 0;
  // What the plugin prepared for this pod. Null if it was skipped.
  virtual const Rule* rule() const = 0;
  // Visits, in index order, the nodes on which the plugin's filter was the first to fail.
  virtual void for_each_rejected_node(const std::function<void(NodeIndex, Verdict)>& visit) = 0;

 protected:
  ~FailedAttempt() = default;
};

struct PostFilterResult {
  std::string text;       // Its words in the failure message.
  bool is_error = false;  // The text replaces that of all other plugins, and PostFilter ends.
  // New versions of objects. Unless the attempt may change nothing, they are stored and the pod is retried.
  std::vector<ObjectRef> changes;
};

// One plugin, configured for one profile. Only key() is called on several threads at once.
class Plugin {
 public:
  virtual ~Plugin() = default;

  // Writes all that prepare() reads, of the pod and of the cluster's objects: pods with equal keys share
  // one rule. Writing nothing skips the plugin for this pod. An index that the rule refers to is no part of
  // the key.
  virtual void key(const PodRecord& /*pod*/, const Cluster& /*cluster*/, KeyWriter& /*key*/) const {}
  // Null skips the plugin. The rule outlives the pod, so it copies what it needs.
  virtual std::unique_ptr<Rule> prepare(const PodRecord& /*pod*/, Cluster& /*cluster*/) { return nullptr; }
  // For a PostFilter plugin that does not preempt.
  virtual PostFilterResult post_filter(FailedAttempt& /*attempt*/) { return {}; }

  // ---- For a plugin with an index, which it brings up to date with a JournalReader or an EditReader.

  // Called before the keys of a batch are written. Nodes do not change during a batch.
  virtual void before_batch(Cluster& /*cluster*/) {}
  // The nodes whose answers have changed with objects of PluginInfo::reads_kinds. Null if the plugin cannot
  // tell: then any change to such an object makes its answers stale on every node.
  virtual const Journal* affected_nodes() const { return nullptr; }

  // Brings the index up to date, compares it with the cluster, and names each difference.
  virtual void self_check(const Cluster& /*cluster*/, std::vector<std::string>& /*differences*/) {}

  // How the engine calls before_attempt(). False if the plugin has none, so that it need not call again.
  bool run_before_attempt(Cluster& cluster) {
    if (has_before_attempt_) before_attempt(cluster);
    return has_before_attempt_;
  }

 private:
  // Override it to catch up before each attempt of a pod that the plugin does not skip. It is called again
  // once victims have left.
  virtual void before_attempt(Cluster& /*cluster*/) { has_before_attempt_ = false; }

  bool has_before_attempt_ = true;
};

struct PluginInfo {
  std::string name;
  unsigned points = 0;            // Bits of Point. They must cover the roles of the plugin's rules.
  Reads reads = Reads::anything;  // The default is safe, and slow.
  std::vector<Kind> reads_kinds;  // The other objects that check() and score() read, directly or by an index.
  std::int64_t default_weight = 1;
  bool ranks = false;  // Its rules are Rankers.
  // prepare() runs for each attempt, and may then read anything. key() only says whether to skip it.
  bool prepared_each_attempt = false;
  // Bits of PodFeature. Unless 0, key() is not even called for a pod that has none of them.
  unsigned only_for_pods_with = 0;
  // As a PostFilter, it stands for the engine's preemption.
  bool preempts = false;
  // Its score may fail or be watched, so it is asked only about feasible nodes, even to fill a column.
  bool scores_only_feasible_nodes = false;
  bool has_error_verdicts = false;  // Its filter may answer Verdict::error().
  // Upstream's error if Filter runs without PreFilter, or Score without PreScore. Empty if it copes.
  std::string error_without_pre_filter;
  std::string error_without_pre_score;
  std::function<std::unique_ptr<Plugin>(const model::PluginArgs&)> make;
};

// The plugins that a configuration can name.
class Registry {
 public:
  struct Entry {
    PluginInfo info;
    bool enabled_by_default;
  };

  explicit Registry(const model::Release& release = model::default_release()) : release_(release) {}

  // Its plugins are those of this release, and so is each configuration that is made from it.
  const model::Release& release() const { return release_; }
  // Throws std::invalid_argument if the name is taken.
  void add(PluginInfo info, bool enabled_by_default = false);
  const PluginInfo* find(std::string_view name) const;
  // The default ones are in the order of upstream's multiPoint list.
  const std::vector<Entry>& entries() const { return entries_; }

  // What kube-scheduler runs without a configuration file, but scoring every node.
  model::Configuration default_configuration() const;

 private:
  model::Release release_;
  std::vector<Entry> entries_;
};

}  // namespace stowage::engine
