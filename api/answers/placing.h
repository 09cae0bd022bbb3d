#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "api/answers/answer.h"
#include "api/answers/tally.h"
#include "api/triage/triage.h"
#include "stowage/questions.h"

// `place` and `explain`. Both leave the pods placed.
namespace stowage::api {

struct Placing {
  Batch batch;
  bool has_applied_input = false;  // Then the verdict covers only that.
  Control control = {};
};

class PlaceAnswer final : public Answer {
 public:
  PlaceAnswer(Session& cluster, const Placing& placing, bool seeks_fixes);
  void add_fields(kube::JsonWriter& json) const override;

  Placements rows;
  Tally covered;
  Triage triage;
};

class ExplainAnswer final : public Answer {
 public:
  struct Question {
    std::string pod;   // namespace/name
    std::string node;  // If it is set, only that node is reported on.
    std::size_t misses = 3;
  };

  ExplainAnswer(Session& cluster, const Placing& placing, const Question& question);
  void add_fields(kube::JsonWriter& json) const override;

  const Explanation& attempt() const {
    return rows_.explanation() != nullptr ? *rows_.explanation() : no_attempt_;
  }

  Placement row;
  std::vector<Placement> gang;  // The waiting members of its gang, if it is in one.
  Digest digest;
  const Explanation::NodeReport* only_node = nullptr;

 private:
  Placements rows_;
  Explanation no_attempt_;
};

}  // namespace stowage::api
