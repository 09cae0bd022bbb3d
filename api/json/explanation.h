#pragma once

#include <cstdint>
#include <span>

#include "kube/json/writer.h"
#include "stowage/placement.h"
#include "stowage/questions.h"

namespace stowage::api {

// A node's `scores` is the one field that is published in two forms.
enum class ScoreForm : std::uint8_t {
  by_plugin,  // The command line: a map from plugin to weighted score, and `rawScores` beside it.
  rows,       // C and Go: a list, with the parts of each score.
};

// `pod`, `status`, `node` and `message`, for a caller that has no row to give them.
void add_outcome_fields(kube::JsonWriter& json, const Explanation& attempt);
// `filters`, `preemption` and `nodes`, the last for these of the attempt's nodes.
void add_attempt_fields(kube::JsonWriter& json, const Explanation& attempt,
                        std::span<const Explanation::NodeReport> nodes, ScoreForm form);
// `tied`, `funnel` and `nearestMisses`.
void add_digest_fields(kube::JsonWriter& json, const Digest& digest, const Explanation& attempt);

}  // namespace stowage::api
