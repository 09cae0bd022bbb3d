#pragma once

#include <cstdint>
#include <vector>

#include "engine/cache/plan.h"

namespace stowage::engine {

// A copy of one node that pods can join and leave, for nominees and preemption. The cluster does not see it.
class PrivateNode {
 public:
  // Becomes a copy of `view`, reusing its vectors.
  void copy(const NodeView& view);

  void add(const PodRecord& pod);
  void remove(const PodRecord& pod);
  NodeView view() const { return {*record_, usage_, pods_, added_, removed_}; }

 private:
  const NodeRecord* record_ = nullptr;
  NodeUsage usage_;
  std::vector<const PodRecord*> pods_;
  std::vector<const PodRecord*> added_;
  std::vector<const PodRecord*> removed_;
};

// The first filter that a node fails.
struct Failure {
  std::uint64_t reasons = 0;
  std::uint32_t filter = 0;  // Its position in Plan::filters.
  bool unresolvable = false;
  bool worded_by_node = false;

  bool failed() const { return reasons != 0; }
  Verdict verdict() const { return {reasons, unresolvable, worded_by_node}; }
  std::vector<std::string> describe(const Plan& plan, const Node& node) const {
    return plan.filters[filter]->filter().describe(verdict(), node);
  }
  bool operator==(const Failure&) const = default;
};

// Some of a plan's filters, as a bit for each position in Plan::filters. It has none past the 64th.
using FilterBits = std::uint64_t;
inline bool has_filter(FilterBits bits, std::size_t position) {
  return position < 64 && (bits >> position & 1) != 0;
}

// Runs one pod's filters on single nodes, as kube-scheduler does. Use one for each thread.
class NodeFilter {
 public:
  // `eligible`, if given, has the nodes that are known to pass Plan::spec_filters.
  NodeFilter(const Plan& plan, const PodRecord& pod, const Profiles& profiles,
             const NodeSet* eligible = nullptr)
      : plan_(plan), pod_(pod), profiles_(profiles), eligible_(eligible) {}

  // Where nominees of equal or higher priority wait, the node must pass both with and without them.
  Failure check(const NodeView& node) { return check(node, 0, plan_.filters.size()); }
  // The same for the filters at positions `begin` up to `end` of Plan::filters.
  Failure check(const NodeView& node, std::size_t begin, std::size_t end);

  // For a view that lacks only pods which the filters of `unmoved` do not notice. Those see the real node,
  // which is quicker, or with `have_passed` are left out.
  Failure check_without_victims(const NodeView& node, FilterBits unmoved, bool have_passed);

  // Whether the nominee's room is held against this pod.
  bool yields_to(const PodRecord& nominee) const;

 private:
  Failure run(const NodeView& node, std::size_t begin, std::size_t end, FilterBits on_real_node = 0,
              FilterBits left_out = 0) const;

  const Plan& plan_;
  const PodRecord& pod_;
  const Profiles& profiles_;
  const NodeSet* eligible_;
  PrivateNode with_nominees_;
};

}  // namespace stowage::engine
