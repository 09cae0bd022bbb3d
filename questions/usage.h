#pragma once

#include "engine/cluster/cluster.h"
#include "stowage/questions.h"

namespace stowage::questions {

Usage usage_of(engine::Cluster& cluster);

}  // namespace stowage::questions
