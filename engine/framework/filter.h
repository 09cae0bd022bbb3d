#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "engine/cluster/cluster.h"
#include "parallel/workers.h"

namespace stowage::engine {

class Cohorts;
class MissExplainer;

// A filter's answer about one node.
struct Verdict {
  std::uint64_t reasons = 0;  // Bits or a code that only the filter's own describe() reads. 0 passes.
  bool unresolvable = false;  // Upstream's UnschedulableAndUnresolvable: evicting pods cannot help.
  // Its words depend on the node. Otherwise describe() is asked once for all nodes with equal reasons.
  bool worded_by_node = false;
  // The filter fails with an error here. A column keeps that, and raise_error() is called only if
  // kube-scheduler would have run the filter on this node.
  bool is_error = false;

  static Verdict pass() { return {}; }
  static Verdict unschedulable(std::uint64_t reasons = 1) { return {reasons, false}; }
  static Verdict never(std::uint64_t reasons = 1) { return {reasons, true}; }
  static Verdict error(std::uint64_t reasons = 1) { return {reasons, true, false, true}; }
  bool passed() const { return reasons == 0; }
  bool operator==(const Verdict&) const = default;
};

struct Room {
  std::int64_t cpu_milli = 0;
  std::int64_t memory_bytes = 0;
  bool operator==(const Room&) const = default;
};

// What becomes of a filter's verdict on a node if pods leave that node.
enum class EvictionEffect : std::uint8_t {
  any,         // It may pass or fail afterwards.
  only_helps,  // A node that passes still does.
  none,        // The verdict stays.
};

// The role of a rule at upstream's Filter. Several threads may call it at once.
class Filter {
 public:
  // `node` may be a private view, with nominated pods added or preemption's victims removed.
  virtual Verdict check(const NodeView& node) const = 0;
  // kube-scheduler's words for a verdict that did not pass. `node` is one that got it.
  virtual std::vector<std::string> describe(Verdict verdict, const Node& node) const = 0;

  // For a verdict that is an error: throws FilterError or AttemptUnknown. The words may name the pod.
  virtual void raise_error(const PodRecord& /*pod*/, const NodeView& /*node*/) const {}

  // A faster check() for a filter that has no column: removes the nodes that fail, by whole sets.
  virtual void narrow(const Cluster& cluster, NodeSet& nodes) const;
  // For Reads::counts. It must grow whenever a change on one node could alter check() on another, since a
  // kept diagnosis looks again only at the nodes that changed. By default, every change to a node counts.
  virtual Version remote_version(const Cluster& cluster) const { return cluster.pods_journal().version(); }
  // What a node must have unrequested to pass. Preemption skips the nodes that cannot free it cheaply.
  virtual Room needed_room() const { return {}; }
  // Whether a node passes exactly if it has that room and a slot for one more pod. Only a Ranker is asked.
  virtual bool needs_only_room() const { return false; }
  // For pods of lower priority than this. Preemption skips the trials whose outcome follows from it.
  virtual EvictionEffect effect_of_evicting_below(std::int32_t /*priority*/) const {
    return EvictionEffect::any;
  }
  // For the failure message: divides the nodes that fail into groups with equal verdicts, none of which may
  // be worded by node. By default each node is checked. It is called on one thread.
  virtual void split_rejected(Cluster& cluster, const parallel::Workers& workers, Cohorts& rejected) const;
  // For `explain`: what can say later what a failed node lacks. Null if describe() says all there is.
  virtual std::shared_ptr<const MissExplainer> explainer(const PodRecord& /*pod*/,
                                                         const Cluster& /*cluster*/) const {
    return nullptr;
  }

 protected:
  ~Filter() = default;
};

}  // namespace stowage::engine
