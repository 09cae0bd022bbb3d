#include "questions/change.h"

#include <fmt/core.h>

#include <algorithm>

#include "questions/node_selection.h"

namespace stowage::questions {
namespace {

controllers::DisruptedNodes disrupted_nodes(engine::Cluster& cluster, const WhatIfQuestion& question) {
  controllers::DisruptedNodes nodes = {.deleted = select_nodes(cluster, question.deleted),
                                       .failed = select_nodes(cluster, question.failed),
                                       .drained = select_nodes(cluster, question.drained)};
  nodes.remove_overlaps();
  return nodes;
}

model::Symbol node_to_copy(const WhatIfQuestion::Like& like, engine::Cluster& source) {
  if (!like.input) return select_nodes(source, {.names = {like.node}}).front();
  const std::vector<const engine::NodeRecord*> nodes = live_nodes(source);
  if (nodes.size() != 1) {
    throw Error(Error::Code::invalid_input,
                fmt::format("{}: holds {} nodes, where exactly one is needed to copy", like.input->path,
                            nodes.size()));
  }
  return nodes.front()->name;
}

std::vector<engine::PodId> pods_asked_about(const engine::Cluster& cluster, const QuestionOptions& options,
                                            const Loaded& loaded) {
  if (options.with_pending) return cluster.waiting_pods();
  std::vector<engine::PodId> pods = loaded.waiting;
  std::erase_if(pods, [&](engine::PodId id) { return !cluster.pod(id).pod->applied; });
  return pods;
}

std::vector<engine::Decision> place_quietly(ClusterReplica& replica, std::span<const engine::PodId> pods,
                                            const QuestionOptions& options, Supervisor supervisor) {
  std::vector<engine::Decision> decisions =
      supervisor.place(replica, pods,
                       {.preemption = options.preempt ? engine::Preemption::evict : engine::Preemption::skip,
                        .messages = false});
  supervisor.throw_if_stopped();
  return decisions;
}

}  // namespace

std::vector<WhatIfQuestion::Like> likes_of(const WhatIfQuestion& question) {
  std::vector<WhatIfQuestion::Like> likes = question.more_likes;
  if (question.like_input || !question.like_node.empty()) {
    likes.insert(likes.begin(), {question.like_node, question.like_input});
  }
  return likes;
}

Change::Change(ClusterReplica& replica, const WhatIfQuestion& question, const Loaded& loaded, NodeFiles files)
    : question_(question),
      nodes_(disrupted_nodes(replica.cluster(), question)),
      start_(replica.cluster(), nodes_.drained, pods_asked_about(replica.cluster(), question.options, loaded),
             loaded.plan) {
  if (question.count && *question.count < 0) throw Error(Error::Code::invalid_input, "the count is negative");
  const std::vector<WhatIfQuestion::Like> likes = likes_of(question);
  for (std::size_t i = 0; i < likes.size(); ++i) {
    engine::Cluster& source = likes[i].input ? *files[i] : replica.cluster();
    patterns_.emplace_back(replica.cluster(), source, node_to_copy(likes[i], source),
                           replica.setup().admission, loaded.injections());
  }
  std::ranges::copy_if(loaded.rejected, std::back_inserter(rejected_), [&](const RejectedPod& row) {
    return row.pod->applied || question.options.with_pending;
  });
}

AddedNodes Change::add_nodes(ClusterReplica& replica, const NodeCounts& counts) const {
  AddedNodes added;
  for (std::size_t i = 0; i < patterns_.size(); ++i) added.push_back(patterns_[i].add(replica, counts[i]));
  return added;
}

controllers::DisruptionOutcome Change::play_in_full(ClusterReplica& replica) const {
  return disrupt(replica, start_, nodes_, [&](std::span<const engine::PodId> pods, bool is_last_attempt) {
    if (is_last_attempt) return place_for_question(replica, pods, options(), true);
    return place_quietly(replica, pods, options(), Supervisor(options().control, pods.size()));
  });
}

controllers::DisruptionOutcome Change::play_quietly(ClusterReplica& replica,
                                                    const controllers::DisruptedNodes& nodes) const {
  return disrupt(replica, start_, nodes, [&](std::span<const engine::PodId> pods, bool /*is_last_attempt*/) {
    return place_quietly(replica, pods, options(), Supervisor(options().control));
  });
}

}  // namespace stowage::questions
