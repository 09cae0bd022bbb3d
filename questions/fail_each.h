#pragma once

#include <string_view>

#include "questions/change.h"

namespace stowage::questions {

Failures try_failures(ClusterReplica& replica, std::string_view label, const WhatIfQuestion& question,
                      const Loaded& loaded, NodeFiles files);

}  // namespace stowage::questions
