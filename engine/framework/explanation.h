#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <memory>
#include "engine/cluster/records.h"

namespace stowage::engine {

class MissExplainer;

// One attempt in full, as the cluster stood just before its outcome took effect.
struct Explanation {
  struct Failure {
    std::string plugin;  // Or an extender's URL.
    std::vector<std::string> reasons;
    bool unresolvable = false;
    std::shared_ptr<const MissExplainer> explainer;  // Null if the reasons say all there is.
    std::uint64_t verdict_reasons = 0;               // What to give the explainer.
  };
  // One plugin's scores of the nodes that were scored, in their order.
  struct ScoreRow {
    std::string plugin;  // Or an extender's URL.
    std::int64_t weight = 1;
    std::vector<std::int64_t> raw;
    std::vector<std::int64_t> normalised;
  };
  struct Resident {
    PodRef pod;
    Requests requests;
    bool nominated = false;  // It holds room here but does not run yet.
  };
  // Explanations share it for as long as the node does not change.
  struct NodeState {
    NodeRef node;
    NodeUsage usage;
    std::vector<Resident> residents;
  };
  struct NodeReport {
    const Symbol& name() const { return state->node->name; }

    std::shared_ptr<const NodeState> state;
    // Every rule that the node fails, in filter order. kube-scheduler reports only the first.
    std::vector<Failure> failures;
    bool feasible = false;                   // If it is not, and has no failures, sampling did not reach it.
    std::optional<std::uint32_t> scored_at;  // Its position in each ScoreRow.
    std::int64_t total = 0;
  };
  struct Candidate {
    Symbol node;
    std::vector<PodRef> victims;
    std::int64_t budget_violations = 0;
  };

  // Set by whoever asks. Unless it is empty, only these nodes are reported, and only preemption's choice.
  std::vector<Symbol> only_nodes;
  bool attempted = false;
  Requests requests;
  std::vector<std::string> filters;  // Those that ran, in order.
  std::vector<NodeReport> nodes;     // In name order.
  std::vector<ScoreRow> scores;
  std::vector<Candidate> preemption;  // Best first.
};

}  // namespace stowage::engine
