#pragma once

#include <memory>
#include <vector>

#include "engine/framework/miss_explainer.h"

namespace stowage::plugins {

// Explains NodeResourcesFit's misses. Bit i of a verdict's reasons says that a node is short of `by_bit[i]`.
std::shared_ptr<const engine::MissExplainer> explain_shortages(std::vector<engine::ScalarRequest> by_bit);

}  // namespace stowage::plugins
