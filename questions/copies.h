#pragma once

#include <cstddef>

#include "questions/asking.h"

namespace stowage::questions {

struct Copies {
  std::size_t count = 0;
  engine::Decision last;  // That of the copy which got no node, under the pod's own name. Else `untried`.
};

// Session::count_copies.
Copies count_copies(ClusterReplica& replica, const engine::PodRecord& pod, std::size_t limit,
                    const Control& control);

}  // namespace stowage::questions
