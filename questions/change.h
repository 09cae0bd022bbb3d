#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "controllers/disruption/disruption.h"
#include "controllers/new_nodes/node_pattern.h"
#include "questions/asking.h"
#include "questions/node_count.h"

namespace stowage::questions {

// The nodes to copy that a question names, in order.
std::vector<WhatIfQuestion::Like> likes_of(const WhatIfQuestion& question);
// For each of those, the objects of its input. Null if it has none.
using NodeFiles = std::span<engine::Cluster* const>;

// The names of the new nodes, for each pattern.
using AddedNodes = std::vector<std::vector<model::Symbol>>;

// A what-if question with its names resolved. It serves the replica that it was made from and any copy of it,
// on any number of threads. What it does to a replica stays, so call it under an Undo.
class Change {
 public:
  // Throws Error for a name that finds nothing.
  Change(ClusterReplica& replica, const WhatIfQuestion& question, const Loaded& loaded, NodeFiles files);

  const QuestionOptions& options() const { return question_.options; }
  const controllers::DisruptedNodes& nodes() const { return nodes_; }
  const std::vector<controllers::NodePattern>& patterns() const { return patterns_; }
  // The pods that were refused when they were loaded, and that the question is about.
  const std::vector<RejectedPod>& rejected() const { return rejected_; }

  AddedNodes add_nodes(ClusterReplica& replica, const NodeCounts& counts) const;

  // With progress, and with a message for every pod that is left over.
  controllers::DisruptionOutcome play_in_full(ClusterReplica& replica) const;
  // Without either, which is much quicker. `nodes` takes the place of nodes().
  controllers::DisruptionOutcome play_quietly(ClusterReplica& replica,
                                              const controllers::DisruptedNodes& nodes) const;

 private:
  const WhatIfQuestion& question_;
  controllers::DisruptedNodes nodes_;
  std::vector<controllers::NodePattern> patterns_;
  std::vector<RejectedPod> rejected_;
  controllers::DisruptionStart start_;
};

// Sets the fields of a WhatIf or of Failures that tell of new nodes. `search` gives FoundCounts, and is
// called if the question has no count.
template <class Answer, class Search>
NodeCounts choose_counts(const WhatIfQuestion& question, const Change& change, Answer& answer,
                         Search search) {
  NodeCounts counts(change.patterns().size(), question.count.value_or(0));
  if (!counts.empty() && !question.count) {
    FoundCounts found = search();
    counts = std::move(found.counts);
    answer.preemption_might_help = found.preemption_might_help;
    answer.stuck_pod = std::move(found.with_most.pod);
    answer.stuck_message = std::move(found.with_most.message);
  }
  for (const std::int64_t count : counts) answer.nodes_added += count;
  answer.nodes_added_like = counts;
  return counts;
}

}  // namespace stowage::questions
