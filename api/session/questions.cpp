#include "api/session/questions.h"

#include <deque>

#include "api/session/access.h"
#include "api/session/node_file.h"
#include "api/triage/fixes.h"
#include "controllers/cluster/saved_state.h"
#include "questions/capacity.h"
#include "questions/digest.h"
#include "questions/fail_each.h"
#include "questions/usage.h"
#include "questions/what_if.h"

// The public questions. Each borrows a replica and hands it to the questions layer.
namespace stowage {
namespace {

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
    const api::NodeFile& file = files_.emplace_back(input);
    warnings.insert(warnings.end(), file.warnings().begin(), file.warnings().end());
    return file.cluster();
  }

  std::deque<api::NodeFile> files_;
};

WhatIf play_what_if(const api::Call& call, const WhatIfQuestion& question, const LoadedNodeFiles& files) {
  questions::WhatIfAnswer answer = questions::what_if(
      call.replica(), question, api::loaded_by(question.options.batch, call.replica()), files.clusters);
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

}  // namespace

questions::Loaded api::loaded_by(const Batch& batch, ClusterReplica& replica) {
  const Access::BatchData& data = Access::data(batch);
  return {.waiting = Access::waiting(batch, replica),
          .rejected = data.rejected,
          .quotas = data.quotas,
          .applied_claims = data.applied_claims,
          .plan = data.plan.get()};
}

Usage usage(const Session& cluster) {
  return questions::usage_of(api::Call(cluster, api::Intent::question).cluster());
}

std::string saved_state(const Session& cluster) {
  return controllers::saved_state(api::Call(cluster, api::Intent::question).replica());
}

Capacity capacity(const Session& cluster, const CapacityQuestion& question) {
  const api::Call call(cluster, api::Intent::question);
  const api::Undo undo(call.replica());
  return questions::capacity(call.replica(), question,
                             api::loaded_by(question.options.batch, call.replica()));
}

Capacity api::carry_out(Session& cluster, const CapacityQuestion& question) {
  const Call call(cluster, Intent::change);
  return questions::capacity(call.replica(), question, loaded_by(question.options.batch, call.replica()));
}

Capacity api::capacity_of_pod(const Session& cluster, const CapacityQuestion& question, model::Pod pod) {
  const Call call(cluster, Intent::question);
  const Undo undo(call.replica());
  return questions::capacity_of_pod(call.replica(), question, std::move(pod));
}

WhatIf what_if(const Session& cluster, const WhatIfQuestion& question) {
  const LoadedNodeFiles files(question);
  const api::Call call(cluster, api::Intent::question);
  const api::Undo undo(call.replica());
  return play_what_if(call, question, files);
}

WhatIf api::carry_out(Session& cluster, const WhatIfQuestion& question) {
  const LoadedNodeFiles files(question);
  return play_what_if(Call(cluster, Intent::change), question, files);
}

api::FoundFixes api::find_fixes(const Session& cluster, WhatIfQuestion question) {
  const Control control = question.options.control;
  question.options.usage = question.options.save_state = false;
  question.options.control.progress = {};
  const LoadedNodeFiles files(question);
  const Call call(cluster, Intent::question);
  const WhatIf unfixed = [&] {
    const Undo undo(call.replica());
    return play_what_if(call, question, files);
  }();
  const questions::Loaded loaded = loaded_by(question.options.batch, call.replica());
  Replay replay(call.replica(), question, loaded, files.clusters, unfixed.nodes_added_like);
  return search_fixes(replay, unfixed, control);
}

Failures try_failures(const Session& cluster, std::string_view label, const WhatIfQuestion& question) {
  const LoadedNodeFiles files(question);
  const api::Call call(cluster, api::Intent::question);
  Failures answer =
      questions::try_failures(call.replica(), label, question,
                              api::loaded_by(question.options.batch, call.replica()), files.clusters);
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
