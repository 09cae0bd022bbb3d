#include "api/session/questions.h"

#include <deque>

#include "api/session/access.h"
#include "controllers/cluster/saved_state.h"
#include "questions/capacity.h"
#include "questions/digest.h"
#include "questions/fail_each.h"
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

// The inputs that hold nodes to copy, each loaded into a cluster of its own.
class LoadedNodeFiles {
 public:
  explicit LoadedNodeFiles(const WhatIfQuestion& question) {
    for (const WhatIfQuestion::Like& like : questions::likes_of(question)) {
      clusters.push_back(like.input ? &load(*like.input) : nullptr);
    }
  }

  std::vector<engine::Cluster*> clusters;
  std::vector<std::string> warnings;

 private:
  engine::Cluster& load(const Input& input) {
    const Batch batch = files_.emplace_back().load(input);
    warnings.insert(warnings.end(), batch.warnings().begin(), batch.warnings().end());
    return calls_.emplace_back(files_.back(), api::Intent::question).cluster();
  }

  std::deque<Cluster> files_;
  std::deque<api::Call> calls_;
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
  const LoadedNodeFiles files(question);
  const api::Call call(cluster, api::Intent::question);
  questions::WhatIfAnswer answer = questions::what_if(
      call.replica(), question, loaded_by(question.options.batch, call.replica()), files.clusters);
  answer.summary.pods =
      api::Access::placements(api::Access::PlacementsData{.decisions = std::move(answer.decisions),
                                                          .rejected = std::move(answer.rejected),
                                                          .workloads = std::move(answer.workloads),
                                                          .warnings = std::move(answer.warnings),
                                                          .early_rejected = answer.displaced_rejected,
                                                          .early_decisions = answer.displaced_decisions});
  answer.summary.warnings = files.warnings;
  return std::move(answer.summary);
}

Failures try_failures(const Session& cluster, std::string_view label, const WhatIfQuestion& question) {
  const LoadedNodeFiles files(question);
  const api::Call call(cluster, api::Intent::question);
  Failures answer = questions::try_failures(
      call.replica(), label, question, loaded_by(question.options.batch, call.replica()), files.clusters);
  answer.warnings = files.warnings;
  return answer;
}

std::vector<Scenario> fail_each(const Session& cluster, std::string_view label,
                                const WhatIfQuestion& question) {
  return try_failures(cluster, label, question).scenarios;
}

Digest digest(const Explanation& explanation, std::size_t misses, std::string_view node) {
  return questions::digest(explanation, api::Access::attempt(explanation), misses, node);
}

}  // namespace stowage
