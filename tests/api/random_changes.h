#pragma once

#include <functional>

#include "stowage/cluster.h"
#include "tests/support/seeds.h"

namespace stowage::api_test {

// Makes one change through the public API, and returns what it answered or why it was refused.
using RandomChange = std::function<std::string(Session&)>;

// It names few nodes and pods, so that changes meet each other.
RandomChange random_change(testing::Random& random);

}  // namespace stowage::api_test
