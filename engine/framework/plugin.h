#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/framework/rule.h"

namespace stowage::engine {

// What a rule reads about a node. The engine derives from this what to cache and when it is stale.
enum class Reads : std::uint8_t {
  node_spec,  // Cached until that node is edited.
  node_pods,  // Cached until that node is edited, or gains or loses a pod.
  counts,     // Topology counters, which are always current.
  anything,   // Never cached.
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

// One plugin, configured for one profile.
class Plugin {
 public:
  struct Remark {
    std::string text;
    bool is_error = false;  // It replaces all other remarks and ends PostFilter.
  };

  virtual ~Plugin() = default;

  // Writes all that prepare() reads, of the pod and of the cluster's objects: pods with equal keys share
  // one rule. Writing nothing skips the plugin for this pod. Runs on several threads at once.
  virtual void key(const PodRecord& /*pod*/, const Cluster& /*cluster*/, KeyWriter& /*key*/) const {}

  // Null skips the plugin. The rule outlives the pod, so it copies what it needs.
  virtual std::unique_ptr<Rule> prepare(const PodRecord& /*pod*/, Cluster& /*cluster*/) const {
    return nullptr;
  }

  // Its words in the failure message, for a PostFilter plugin that does not preempt.
  virtual Remark post_filter(bool /*pre_filter_ran*/) const { return {}; }
};

struct PluginInfo {
  std::string name;
  unsigned points = 0;
  Reads reads = Reads::node_spec;
  std::int64_t default_weight = 1;
  // It reads the node's pods and its raw score is final, so it joins the one column that orders nodes.
  bool ranks = false;
  // prepare() runs for each attempt, and may then read anything. key() only says whether to skip it.
  bool prepared_each_attempt = false;
  // key() writes nothing for a pod that has no volume, host port, scheduling gate or resource claim.
  bool skips_plain_pods = false;
  // As a PostFilter, it stands for the engine's preemption.
  bool preempts = false;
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

  // Throws std::invalid_argument if the name is taken.
  void add(PluginInfo info, bool enabled_by_default = false);
  const PluginInfo* find(std::string_view name) const;
  // The default ones are in the order of upstream's multiPoint list.
  const std::vector<Entry>& entries() const { return entries_; }

  // What kube-scheduler runs without a configuration file, but scoring every node.
  model::Configuration default_configuration() const;

 private:
  std::vector<Entry> entries_;
};

}  // namespace stowage::engine
