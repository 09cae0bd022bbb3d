#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "model/configuration.h"

namespace stowage::plugins {

using ScoreShape = std::vector<model::NodeResourcesFitArgs::ShapePoint>;

// Upstream's broken linear function: the score, from 0 to 100, that a shape gives a utilization in percent.
inline std::int64_t along_shape(const ScoreShape& shape, std::int64_t utilization) {
  constexpr std::int64_t kScale = 10;
  for (std::size_t i = 0; i < shape.size(); ++i) {
    if (utilization > shape[i].utilization) continue;
    if (i == 0) return shape[0].score * kScale;
    const auto& from = shape[i - 1];
    return from.score * kScale + (shape[i].score - from.score) * kScale * (utilization - from.utilization) /
                                     (shape[i].utilization - from.utilization);
  }
  return shape.back().score * kScale;
}

}  // namespace stowage::plugins
