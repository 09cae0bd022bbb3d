#pragma once

#include <cstdint>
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
  struct Score {
    std::string plugin;  // Or an extender's URL.
    std::int64_t raw = 0;
    std::int64_t normalised = 0;
    std::int64_t weight = 1;
  };
  struct Resident {
    PodRef pod;
    Requests requests;
    bool nominated = false;  // It holds room here but does not run yet.
  };
  struct NodeReport {
    NodeRef node;
    NodeUsage usage;
    std::vector<Resident> residents;
    // Every rule that the node fails, in filter order. kube-scheduler reports only the first.
    std::vector<Failure> failures;
    bool feasible = false;      // If it is not, and has no failures, sampling did not reach it.
    std::vector<Score> scores;  // Empty unless it was scored.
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
  std::vector<std::string> filters;   // Those that ran, in order.
  std::vector<NodeReport> nodes;      // In name order.
  std::vector<Candidate> preemption;  // Best first.
};

}  // namespace stowage::engine
