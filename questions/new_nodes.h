#pragma once

#include <cstdint>
#include <vector>

#include "questions/change.h"

namespace stowage::questions {

// The new nodes of a search for their number. Starting their daemons can cost as much as the question, so the
// copies of the first pattern stay from one count to the next. They go with this object, unless they are
// kept.
class NewNodes {
 public:
  NewNodes(ClusterReplica& replica, const Change& change);

  // Undoes whatever followed the last call, and leaves the replica with these counts.
  AddedNodes reset_to(const NodeCounts& counts);
  void keep() { undo_.keep(); }

 private:
  // The replica as it was with so many copies of the first pattern.
  struct Step {
    std::int64_t copies;
    ClusterReplica::Savepoint savepoint;
  };

  ClusterReplica& replica_;
  const Change& change_;
  Undo undo_;
  std::vector<Step> steps_;
  std::vector<model::Symbol> first_names_;
};

}  // namespace stowage::questions
