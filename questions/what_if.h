#pragma once

#include <string_view>
#include <vector>

#include "questions/asking.h"

// `node_file` holds the objects of WhatIfQuestion::like_input, and is null without one.
namespace stowage::questions {

struct WhatIfAnswer {
  WhatIf summary;  // All but `pods`, which is made of the next two.
  std::vector<engine::Decision> decisions;
  std::vector<RejectedPod> rejected;
};

WhatIfAnswer what_if(ClusterReplica& replica, const WhatIfQuestion& question, const Loaded& loaded,
                     engine::Cluster* node_file);

std::vector<Scenario> fail_each(ClusterReplica& replica, std::string_view label,
                                const WhatIfQuestion& question, const Loaded& loaded,
                                engine::Cluster* node_file);

}  // namespace stowage::questions
