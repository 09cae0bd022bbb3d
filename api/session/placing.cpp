#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "api/session/access.h"
#include "controllers/cluster/supervisor.h"
#include "engine/cluster/gang_index.h"
#include "questions/copies.h"

// The calls of a Session that give pods a node or take it away again.
namespace stowage {
namespace {

using api::Access;
using api::Call;
using api::Intent;

engine::Preemption to_engine(Preemption preemption) {
  switch (preemption) {
    case Preemption::nominate:
      return engine::Preemption::nominate;
    case Preemption::report:
      return engine::Preemption::report;
    case Preemption::evict:
      break;
  }
  return engine::Preemption::evict;
}

// For a pod that the call will not try.
Explanation explain_untried(const Call& call, const std::vector<api::RejectedPod>& rejected,
                            std::string_view name) {
  for (const api::RejectedPod& row : rejected) {
    if (row.pod->uid == name || row.pod->full_name() == name) {
      return Access::explanation({.pod = row.pod}, api::row_of(row));
    }
  }
  const engine::PodRecord& record = call.pod(name);
  engine::Decision standing{.pod = record.pod};
  if (record.node != nullptr) {
    standing.status = engine::Status::placed;
    standing.node = record.node->name;
  }
  const std::string why =
      record.is_waiting() ? "it is not among the pods placed" : api::why_not_waiting(record);
  const std::string message = "not tried: " + why;
  Placement row = api::row_of(standing);
  row.message = message;
  return Access::explanation({.pod = record.pod}, row);
}

Placements place_ids(const Call& call, const std::vector<engine::PodId>& pods,
                     const std::vector<api::RejectedPod>& rejected, const PlaceOptions& options) {
  Access::PlacementsData result{.rejected = rejected};
  engine::PlaceOptions asked{
      .preemption = to_engine(options.preemption), .retry = options.retry, .messages = options.messages};

  api::Attempt attempt;
  auto explained = pods.end();
  if (!options.explain.empty()) {
    const engine::PodRecord* record = call.replica().find_pod(options.explain);
    if (record != nullptr) explained = std::find(pods.begin(), pods.end(), record->id);
    if (explained == pods.end()) {
      result.explanation = explain_untried(call, rejected, options.explain);
    } else {
      attempt.pod = record->pod;
      asked.explanation = &attempt.explanation;
      asked.explained = *explained;
    }
  }

  // An exception from `progress` leaves the caller without the rows, so it must leave no placement either.
  std::optional<api::Undo> undo;
  if (options.control.progress) undo.emplace(call.replica());
  controllers::Supervisor supervisor(options.control, pods.size());
  result.decisions = supervisor.place(call.replica(), pods, asked);
  if (undo) undo->keep();
  result.stopped = supervisor.stopped();

  if (explained != pods.end()) {
    const Placement row = api::row_of(result.decisions[explained - pods.begin()]);
    result.explanation = Access::explanation(std::move(attempt), row);
  }
  return Access::placements(std::move(result));
}

// In no order: the engine's queue gives them one.
std::vector<engine::PodId> with_its_gang(const engine::Cluster& cluster, const engine::PodRecord& waiting) {
  const std::optional<engine::GangName> gang = engine::gang_of(*waiting.pod);
  if (!gang) return {waiting.id};
  std::vector<engine::PodId> pods;
  for (const engine::PodRecord* member : cluster.gangs().members(*gang)) {
    if (member->is_waiting()) pods.push_back(member->id);
  }
  return pods;
}

const engine::PodRecord* find_assumed(const Call& call, std::string_view pod) {
  const engine::PodRecord* record = call.replica().find_pod(pod);
  return record != nullptr && api::ClusterReplica::is_assumed(*record) ? record : nullptr;
}

}  // namespace

Placements Session::place(const PlaceOptions& options) {
  const Call call(*this, Intent::change);
  return place_ids(call, call.cluster().waiting_pods(), {}, options);
}

Placements Session::place(const Batch& batch, const PlaceOptions& options) {
  const Call call(*this, Intent::change);
  return place_ids(call, Access::waiting(batch, call.replica()), Access::data(batch).rejected, options);
}

Placements Session::place(std::span<const std::string> pods, const PlaceOptions& options) {
  const Call call(*this, Intent::change);
  std::vector<engine::PodId> ids;
  ids.reserve(pods.size());
  for (const std::string& pod : pods) ids.push_back(call.waiting_pod(pod).id);

  std::vector<engine::PodId> sorted = ids;
  std::sort(sorted.begin(), sorted.end());
  if (const auto twice = std::adjacent_find(sorted.begin(), sorted.end()); twice != sorted.end()) {
    throw Error(Error::Code::invalid_input,
                fmt::format("pod {} is named twice", call.cluster().pod(*twice).pod->full_name()));
  }
  return place_ids(call, ids, {}, options);
}

Placements Session::place(std::string_view pod, const PlaceOptions& options) {
  const Call call(*this, Intent::change);
  return place_ids(call, {call.waiting_pod(pod).id}, {}, options);
}

Explanation Session::explain(std::string_view pod) const {
  const Call call(*this, Intent::question);
  const std::vector<engine::PodId> pods = with_its_gang(call.cluster(), call.waiting_pod(pod));
  const api::Undo undo(call.replica());
  return *place_ids(call, pods, {}, {.explain = std::string(pod)}).explanation();
}

std::size_t Session::count_copies(std::string_view pod, std::size_t limit, const Control& control) const {
  const Call call(*this, Intent::question);
  const questions::Copies copies = questions::count_copies(call.replica(), call.pod(pod), limit, control);
  api::refuse_unless_answered(copies.last);
  return copies.count;
}

void Session::assume(std::string_view pod, std::string_view node) {
  const Call call(*this, Intent::change);
  const engine::PodId id = call.waiting_pod(pod).id;
  call.cluster().bind(id, call.node(node).name);
}

bool Session::confirm(std::string_view pod) {
  const Call call(*this, Intent::change);
  const engine::PodRecord* record = find_assumed(call, pod);
  if (record != nullptr) call.replica().confirm(*record);
  return record != nullptr;
}

bool Session::forget(std::string_view pod) {
  const Call call(*this, Intent::change);
  const engine::PodRecord* record = find_assumed(call, pod);
  if (record != nullptr) call.replica().forget(*record);
  return record != nullptr;
}

void Session::nominate(std::string_view pod, std::string_view node) {
  const Call call(*this, Intent::change);
  const engine::PodId id = call.waiting_pod(pod).id;
  call.cluster().nominate(id, node.empty() ? model::Symbol() : call.node(node).name);
}

}  // namespace stowage
