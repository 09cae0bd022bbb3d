#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "model/object.h"
#include "model/quantity.h"

namespace stowage::model {

// Any is for tolerations, where an empty effect covers all.
enum class TaintEffect : std::uint8_t { Any, NoSchedule, PreferNoSchedule, NoExecute };

struct Taint {
  Symbol key;
  Symbol value;
  TaintEffect effect = TaintEffect::NoSchedule;
  bool operator==(const Taint&) const = default;
};

struct Toleration {
  // The operators that compare the taint's value with the toleration's as numbers.
  enum class Comparison : std::uint8_t { None, Gt, Lt };

  Symbol key;
  Symbol value;
  bool exists = false;  // The operator is Exists, not Equal.
  TaintEffect effect = TaintEffect::Any;
  Comparison comparison = Comparison::None;
  bool has_seconds = false;  // It has `tolerationSeconds`, so a NoExecute taint evicts the pod in the end.

  bool tolerates(const Taint& taint) const;
  bool operator==(const Toleration&) const = default;
};

// A value as Gt and Lt tolerations read it: a decimal int64 without a plus sign or a leading zero.
std::optional<std::int64_t> parse_taint_number(std::string_view text);
bool tolerates(const std::vector<Toleration>& tolerations, const Taint& taint);
// Whether every NoSchedule and NoExecute taint is tolerated.
bool tolerates_hard_taints(const std::vector<Toleration>& tolerations, const std::vector<Taint>& taints);

// One for each name in `status.images`.
struct NodeImage {
  Symbol name;
  std::int64_t size_bytes = 0;
  bool operator==(const NodeImage&) const = default;
};

// Of the features that a node can declare, those that a pod can need: a set of these bits.
using DeclaredFeatures = std::uint8_t;
inline constexpr DeclaredFeatures kRestartAllContainers = 1, kUserNamespacesWithHostNetwork = 2,
                                  kBindMountOptions = 4;

struct Node : ObjectOf<Kind::Node> {
  bool unschedulable = false;
  DeclaredFeatures declared_features = 0;
  std::vector<Taint> taints;
  ResourceList allocatable;  // `capacity`, if the node states no allocatable.
  std::vector<NodeImage> images;
  Symbol kubelet_version;
};
using NodeRef = std::shared_ptr<const Node>;

// A term without requirements, or with a malformed one, matches no node.
struct NodeSelectorTerm {
  std::vector<Requirement> match_expressions;
  std::vector<Requirement> match_fields;

  bool is_well_formed() const;
  // For a term that is well formed.
  bool matches(const Node& node) const;
  bool operator==(const NodeSelectorTerm&) const = default;
};

struct NodeSelector {
  std::vector<NodeSelectorTerm> terms;

  // Drops the malformed terms, so that matches() need not look for them on every node.
  NodeSelector well_formed() const;
  // For a selector whose terms are well formed.
  bool matches(const Node& node) const;
  bool operator==(const NodeSelector&) const = default;
};

struct PreferredSchedulingTerm {
  std::int32_t weight = 0;
  NodeSelectorTerm preference;
  bool operator==(const PreferredSchedulingTerm&) const = default;
};

struct NodeAffinity {
  std::optional<NodeSelector> required;
  std::vector<PreferredSchedulingTerm> preferred;
  bool operator==(const NodeAffinity&) const = default;
};

}  // namespace stowage::model
