#pragma once

#include <cstddef>
#include <vector>

#include "questions/change.h"

namespace stowage::questions {

struct WhatIfAnswer {
  WhatIf summary;  // All but `pods`, which is made of the rest.
  std::vector<engine::Decision> decisions;
  std::vector<RejectedPod> rejected;
  // Both lists begin with the rows of displaced pods, and have this many of them.
  std::size_t displaced_decisions = 0;
  std::size_t displaced_rejected = 0;
  std::vector<WorkloadResult> workloads;
  std::vector<std::string> warnings;
};

// It leaves its changes in the replica, so call it under an Undo.
WhatIfAnswer what_if(ClusterReplica& replica, const WhatIfQuestion& question, const Loaded& loaded,
                     NodeFiles files);

}  // namespace stowage::questions
