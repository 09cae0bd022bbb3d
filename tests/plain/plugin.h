#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "model/configuration.h"
#include "tests/plain/world.h"

namespace stowage::plain {

inline const Symbol kHostname = "kubernetes.io/hostname";
inline const Symbol kZone = "topology.kubernetes.io/zone";
inline const Symbol kRegion = "topology.kubernetes.io/region";
inline const Symbol kOldZone = "failure-domain.beta.kubernetes.io/zone";
inline const Symbol kOldRegion = "failure-domain.beta.kubernetes.io/region";
inline const Symbol kBindCompleted = "pv.kubernetes.io/bind-completed";
inline const Symbol kSelectedNode = "volume.kubernetes.io/selected-node";

struct Verdict {
  static Verdict unschedulable(std::string reason) { return {{std::move(reason)}, false}; }
  static Verdict never(std::string reason) { return {{std::move(reason)}, true}; }
  bool passed() const { return reasons.empty(); }

  std::vector<std::string> reasons;
  bool unresolvable = false;
};

struct PreFilter {
  bool skip = false;
  std::string rejection;
  std::optional<std::set<Symbol>> only_nodes;
};

struct PostFilter {
  std::string words;
  ObjectRef changed;
};

struct PluginContext {
  const Pod& pod;
  const model::PluginArgs& args;
  const std::vector<NodeInfo>& nodes;
  const model::ObjectStore& objects;
  const model::Release& release;
};

using NodeList = std::vector<const NodeInfo*>;
using Scores = std::vector<std::int64_t>;

// One plugin in one attempt.
class Plugin : protected PluginContext {
 public:
  explicit Plugin(const PluginContext& context) : PluginContext(context) {}
  virtual ~Plugin() = default;

  virtual PreFilter pre_filter() { return {}; }
  virtual Verdict filter(const NodeInfo& /*node*/) const { return {}; }
  virtual PostFilter post_filter() const { return {}; }
  // Normalised. Empty if the plugin skips the pod.
  virtual Scores score(const NodeList& /*scored*/) const { return {}; }
  // New versions of the objects that a placement takes.
  virtual std::vector<ObjectRef> reserve(const NodeInfo& /*node*/) const { return {}; }
};

using Plugins = std::map<std::string, std::unique_ptr<Plugin>>;
void add_node_plugins(Plugins& plugins, const PluginContext& context);
void add_resource_plugins(Plugins& plugins, const PluginContext& context);
void add_topology_spread(Plugins& plugins, const PluginContext& context);
void add_pod_affinity(Plugins& plugins, const PluginContext& context);
void add_volume_plugins(Plugins& plugins, const PluginContext& context);
void add_volume_binding(Plugins& plugins, const PluginContext& context);
void add_dynamic_resources(Plugins& plugins, const PluginContext& context);

bool matches_required_node_affinity(const Pod& pod, const Node& node);
// The claim behind a volume, generic ephemeral ones included. Empty if it has none.
Symbol claim_name(const Pod& pod, const model::Volume& volume);

}  // namespace stowage::plain
