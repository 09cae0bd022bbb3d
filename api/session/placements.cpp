#include <fmt/core.h>

#include <algorithm>

#include "api/session/access.h"
#include "controllers/workloads/ownership.h"
#include "engine/cluster/gang_index.h"
#include "model/resource_claim.h"
#include "model/storage.h"
#include "parallel/prefetch.h"
#include "questions/asking.h"

// Batches, and the rows that are made from the engine's decisions when someone asks for them.
namespace stowage {
namespace {

using questions::status_of;

PodName name_of(const model::Pod& pod) { return {pod.ns.view(), pod.name.view(), pod.uid.view()}; }

std::string_view gang_name(const model::Pod& pod) {
  const model::Symbol* name = model::declared_gang(pod).name;
  return name != nullptr ? name->view() : std::string_view();
}

Placement row_for_pod(const model::Pod& pod) {
  Placement row{.pod = name_of(pod), .applied = pod.applied, .gang = gang_name(pod)};
  if (!pod.controller) return row;
  static const model::Symbol kCustomResource = controllers::kCustomResourceAnnotation;
  if (const model::Symbol* resource = model::find(pod.annotations, kCustomResource)) {
    row.workload_kind = resource->view().substr(0, resource->view().find('/'));
    row.workload_name = resource->view().substr(resource->view().find('/') + 1);
    return row;
  }
  row.workload_kind = pod.controller->kind.view();
  row.workload_name = pod.controller->name.view();
  // A Deployment's name begins that of its ReplicaSet, so the view can point into the pod.
  static const model::ObjectStore kNoObjects;
  const std::optional<controllers::WorkloadName> top = controllers::top_workload(pod, kNoObjects);
  if (top && row.workload_name.starts_with(top->name.view())) {
    row.workload_kind = model::info(top->kind).name;
    row.workload_name = row.workload_name.substr(0, top->name.view().size());
  }
  return row;
}

// Rows are mostly read in order, and their pods lie far apart.
void fetch_rows_after(std::span<const engine::Decision> decisions, std::size_t row) {
  constexpr std::size_t kLead = 4;
  if (row + 3 * kLead >= decisions.size()) return;
  parallel::prefetch<model::Object>(*decisions[row + 3 * kLead].pod);
  const engine::Decision& later = decisions[row + 2 * kLead];
  parallel::prefetch_line(later.details.get());
  parallel::prefetch_items(later.pod->labels);
  if (later.pod->controller) parallel::prefetch(*later.pod->controller);
  const engine::Decision& soon = decisions[row + kLead];
  soon.node.prefetch_text();
  soon.pod->name.prefetch_text();
  soon.pod->uid.prefetch_text();
  if (soon.pod->controller) soon.pod->controller->name.prefetch_text();
}

Placement::Reservation reservation_of(const model::Object& taken) {
  if (taken.kind != model::Kind::PersistentVolume) return {.claim = taken.name.view()};
  const auto& volume = static_cast<const model::PersistentVolume&>(taken);
  return {.claim = volume.claim_ref ? volume.claim_ref->name.view() : "", .volume = volume.name.view()};
}

void add_devices(const model::ResourceClaim& claim, const model::Pod& pod,
                 std::vector<Placement::Device>& devices) {
  const auto named =
      std::ranges::find(pod.spec->resource_claims, claim.name, &model::PodResourceClaim::claim_name);
  const model::Symbol& entry = named != pod.spec->resource_claims.end() ? named->name : claim.pod_claim_name;
  for (const model::AllocatedDevice& it : claim.allocation->devices)
    devices.push_back({entry.view(), it.request.view(), it.driver.view(), it.pool.view(), it.device.view()});
}

}  // namespace

std::string_view to_string(Status status) {
  switch (status) {
    case Status::placed:
      return "placed";
    case Status::held:
      return "held";
    case Status::unschedulable:
      return "unschedulable";
    case Status::gated:
      return "gated";
    case Status::rejected:
      return "rejected";
    case Status::skipped:
      return "skipped";
    case Status::unknown:
      return "unknown";
    case Status::untried:
      break;
  }
  return "untried";
}

std::size_t Batch::size() const { return data_ ? data_->pods.size() + data_->rejected.size() : 0; }
const std::vector<std::string>& Batch::warnings() const { return api::Access::data(*this).warnings; }

std::size_t Placements::size() const { return data_ ? data_->decisions.size() + data_->rejected.size() : 0; }

Placement Placements::operator[](std::size_t row) const {
  const Data& data = api::Access::data(*this);
  fetch_rows_after(data.decisions, row);
  if (row < data.early_decisions) return api::row_of(data.decisions[row]);
  if (row < data.early_decisions + data.early_rejected)
    return api::row_of(data.rejected[row - data.early_decisions]);
  if (row - data.early_rejected < data.decisions.size())
    return api::row_of(data.decisions[row - data.early_rejected]);
  return api::row_of(data.rejected.at(row - data.decisions.size()));
}

std::size_t Placements::count(Status status) const {
  const Data& data = api::Access::data(*this);
  if (status == Status::rejected) return data.rejected.size();
  return std::count_if(data.decisions.begin(), data.decisions.end(), [&](const engine::Decision& decision) {
    return status_of(decision.status) == status;
  });
}

bool Placements::stopped() const { return data_ && data_->stopped; }

const std::vector<Explanation>& Placements::explanations() const {
  return api::Access::data(*this).explanations;
}

const Explanation* Placements::explanation() const {
  return data_ && data_->explanation ? &*data_->explanation : nullptr;
}

namespace api {

Placement row_of(const engine::Decision& decision) {
  Placement row = row_for_pod(*decision.pod);
  row.status = status_of(decision.status);
  row.node = decision.node.view();
  row.evaluated_nodes = decision.evaluated_nodes;
  row.feasible_nodes = decision.feasible_nodes;
  if (!decision.details) return row;

  const engine::Decision::Details& details = *decision.details;
  row.message = details.message;
  row.cause = details.cause;
  row.is_error = details.is_error;
  for (const model::PodRef& victim : details.victims) row.victims.push_back(name_of(*victim));
  row.nominated_node = details.nominated_node.view();
  if (details.evicted_by) row.evicted_by = name_of(*details.evicted_by);
  for (const auto& [before, taken] : details.reserved) {
    if (taken->kind == model::Kind::ResourceClaim) {
      add_devices(static_cast<const model::ResourceClaim&>(*taken), *decision.pod, row.devices);
    } else {
      row.reservations.push_back(reservation_of(*taken));
    }
  }
  return row;
}

Placement row_of(const RejectedPod& rejected) {
  Placement row = row_for_pod(*rejected.pod);
  row.status = Status::rejected;
  row.message = rejected.message;
  return row;
}

void refuse_unless_answered(const engine::Decision& decision) {
  const Placement row = row_of(decision);
  if (row.status != Status::unknown && row.status != Status::skipped && !row.is_error) return;
  throw Error(Error::Code::unanswerable,
              fmt::format("pod {} is {}: {}", row.pod.str(), to_string(row.status), row.message));
}

Batch Access::batch(BatchData data) {
  Batch batch;
  batch.data_ = std::make_shared<const BatchData>(std::move(data));
  return batch;
}

const Access::BatchData& Access::data(const Batch& batch) {
  static const BatchData kEmpty;
  return batch.data_ ? *batch.data_ : kEmpty;
}

std::vector<engine::PodId> Access::waiting(const Batch& batch, ClusterReplica& replica) {
  const BatchData& entries = data(batch);
  const bool same_replica = entries.replica.lock().get() == &replica;
  std::vector<engine::PodId> ids;
  ids.reserve(entries.pods.size());
  for (const auto& [pod, known] : entries.pods) {
    const engine::PodRecord* record = known;
    if (!same_replica || known->pod != pod) {
      record = replica.find_version_of(*pod);
      if (record != nullptr && record->pod->uid != pod->uid) continue;  // Only a namesake.
    }
    if (record != nullptr && record->is_waiting()) ids.push_back(record->id);
  }
  return ids;
}

Placements Access::placements(PlacementsData data) {
  Placements placements;
  placements.data_ = std::make_shared<const PlacementsData>(std::move(data));
  return placements;
}

Placements Access::placements(std::vector<engine::Decision> decisions, std::vector<RejectedPod> rejected) {
  return placements(PlacementsData{.decisions = std::move(decisions), .rejected = std::move(rejected)});
}

const Access::PlacementsData& Access::data(const Placements& placements) {
  static const PlacementsData kEmpty;
  return placements.data_ ? *placements.data_ : kEmpty;
}

Explanation Access::explanation(Attempt attempt, const Placement& outcome) {
  Explanation result;
  result.pod = outcome.pod.str();
  result.status = outcome.status;
  result.node = outcome.node;
  result.message = outcome.message;
  result.filters = attempt.explanation.filters;
  result.nodes.reserve(attempt.explanation.nodes.size());
  for (const engine::Explanation::NodeReport& node : attempt.explanation.nodes) {
    Explanation::NodeReport& report = result.nodes.emplace_back();
    report.name = node.name().str();
    report.feasible = node.feasible;
    report.total = node.total;
    for (const auto& failure : node.failures) {
      report.failures.push_back({failure.plugin, failure.reasons, failure.unresolvable});
    }
    if (!node.scored_at) continue;
    report.scores.reserve(attempt.explanation.scores.size());
    for (const engine::Explanation::ScoreRow& row : attempt.explanation.scores) {
      report.scores.push_back(
          {row.plugin, row.raw[*node.scored_at], row.normalised[*node.scored_at], row.weight});
    }
  }
  for (const engine::Explanation::Candidate& candidate : attempt.explanation.preemption) {
    result.preemption.push_back({candidate.node.str(), {}, candidate.budget_violations});
    for (const model::PodRef& victim : candidate.victims) {
      result.preemption.back().victims.push_back(victim->full_name());
    }
  }
  result.attempt_ = std::make_shared<const Attempt>(std::move(attempt));
  return result;
}

const Attempt* Access::attempt(const Explanation& explanation) {
  return static_cast<const Attempt*>(explanation.attempt_.get());
}

}  // namespace api
}  // namespace stowage
