#include "api/questions/capacity.h"
#include "api/session/access.h"
#include "controllers/cluster/saved_state.h"
#include "questions/capacity.h"
#include "questions/digest.h"
#include "questions/usage.h"
#include "questions/what_if.h"

// The public questions. Each borrows a replica and hands it to the questions layer.
namespace stowage {
namespace {

questions::Loaded loaded_by(const Batch& batch, api::ClusterReplica& replica) {
  const api::Access::BatchData& data = api::Access::data(batch);
  return {.waiting = api::Access::waiting(batch, replica),
          .rejected = data.rejected,
          .quotas = data.quotas,
          .applied_claims = data.applied_claims,
          .plan = data.plan.get()};
}

// The input that holds a node to copy, loaded into a cluster of its own.
class NodeFile {
 public:
  explicit NodeFile(const WhatIfQuestion& question) {
    if (!question.like_input) return;
    warnings = file_.emplace().load(*question.like_input).warnings();
    call_.emplace(*file_, api::Intent::question);
  }
  engine::Cluster* cluster() const { return call_ ? &call_->cluster() : nullptr; }

  std::vector<std::string> warnings;

 private:
  std::optional<Cluster> file_;
  std::optional<api::Call> call_;
};

}  // namespace

Usage usage(const Session& cluster) {
  return questions::usage_of(api::Call(cluster, api::Intent::question).cluster());
}

std::string saved_state(const Session& cluster) {
  return controllers::saved_state(api::Call(cluster, api::Intent::question).replica());
}

Capacity capacity(const Session& cluster, const CapacityQuestion& question) {
  const api::Call call(cluster, api::Intent::question);
  return questions::capacity(call.replica(), question, loaded_by(question.options.batch, call.replica()));
}

Capacity api::capacity_of_pod(const Session& cluster, const CapacityQuestion& question, model::Pod pod) {
  const Call call(cluster, Intent::question);
  return questions::capacity_of_pod(call.replica(), question, std::move(pod));
}

WhatIf what_if(const Session& cluster, const WhatIfQuestion& question) {
  const NodeFile file(question);
  const api::Call call(cluster, api::Intent::question);
  questions::WhatIfAnswer answer = questions::what_if(
      call.replica(), question, loaded_by(question.options.batch, call.replica()), file.cluster());
  answer.summary.pods = api::Access::placements(std::move(answer.decisions), std::move(answer.rejected));
  answer.summary.warnings = file.warnings;
  return std::move(answer.summary);
}

std::vector<Scenario> fail_each(const Session& cluster, std::string_view label,
                                const WhatIfQuestion& question) {
  const NodeFile file(question);
  const api::Call call(cluster, api::Intent::question);
  return questions::fail_each(call.replica(), label, question,
                              loaded_by(question.options.batch, call.replica()), file.cluster());
}

Digest digest(const Explanation& explanation, std::size_t misses, std::string_view node) {
  return questions::digest(explanation, api::Access::attempt(explanation), misses, node);
}

}  // namespace stowage
