#pragma once

#include <cstddef>
#include <string_view>

#include "engine/framework/explanation.h"
#include "model/pod.h"
#include "stowage/questions.h"

namespace stowage::questions {

// The engine's whole account of an attempt, which a public Explanation keeps out of sight.
struct Attempt {
  model::PodRef pod;
  engine::Explanation explanation;
};

// Without an attempt there are no nearest misses.
Digest digest(const Explanation& explanation, const Attempt* attempt, std::size_t misses,
              std::string_view node);

}  // namespace stowage::questions
