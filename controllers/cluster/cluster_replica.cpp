#include "controllers/cluster/cluster_replica.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <new>
#include <utility>

#include "controllers/cluster/displacing.h"
#include "engine/cluster/claim_controller.h"

namespace stowage::controllers {
namespace {

// Whether forgetting the pod must undo what it reserved. The cluster releases resource claims by itself.
bool must_be_given_back(const engine::Decision::Details& details, const engine::Cluster& cluster) {
  return std::ranges::any_of(details.reserved, [&](const engine::Decision::Reservation& it) {
    return it.after->kind != model::Kind::ResourceClaim || !cluster.runs_claim_controller();
  });
}

}  // namespace

ClusterReplica::ClusterReplica(const ReplicaSetup& setup)
    : setup_(setup),
      reserves_(setup.unreserve),
      registry_(setup.registry(reserves_)),
      scheduler_(setup.configuration, registry_, setup.scheduler) {}

const engine::PodRecord* ClusterReplica::find_pod(std::string_view pod) const {
  const engine::Cluster& cluster = scheduler_.cluster();
  if (const std::size_t slash = pod.find('/'); slash != std::string_view::npos) {
    const engine::PodRecord* named =
        cluster.find_pod(model::Symbol(pod.substr(0, slash)), model::Symbol(pod.substr(slash + 1)));
    if (named != nullptr) return named;
  }
  return pod.empty() ? nullptr : cluster.find_pod_by_uid(model::Symbol(pod));
}

const engine::PodRecord* ClusterReplica::find_version_of(const model::Pod& pod) const {
  const engine::Cluster& cluster = scheduler_.cluster();
  return pod.uid.empty() ? cluster.find_pod(pod.ns, pod.name) : cluster.find_pod_by_uid(pod.uid);
}

std::vector<engine::Decision> ClusterReplica::place(std::span<const engine::PodId> pods,
                                                    const engine::PlaceOptions& options) {
  throw_if_broken();
  reserves_.start_placing(cluster());
  absl::Cleanup finish = [this] { reserves_.finish_placing(); };
  std::vector<engine::Decision> decisions = scheduler_.place(pods, options);
  std::move(finish).Invoke();

  for (std::size_t i = 0; i < pods.size(); ++i) {
    const engine::Decision& decision = decisions[i];
    if (!decision.details || !decision.has_node()) continue;
    if (must_be_given_back(*decision.details, cluster()) && !decision.details->evicted_by) {
      set_volumes({pods[i], cluster().pod(pods[i]).arrival, decision.details});
    }
    for (const model::PodRef& victim : decision.details->victims) reserves_.released(victim);
  }
  return decisions;
}

void ClusterReplica::update(const engine::PodRecord& record, model::PodRef pod) {
  if (is_assumed(record)) {
    if (pod->node_name.empty() && !pod->is_finished()) return replace_in_place(record, std::move(pod));
    if (pod->node_name == record.node->name) {
      reserves_.confirmed(record.pod);
      drop_volumes(record);
    } else {
      give_back(record);
    }
  }
  // As upstream: a nomination that the API server has not heard of yet survives an update.
  const bool keeps_nomination = record.nominated != nullptr &&
                                record.pod->status.nominated_node_name.empty() &&
                                pod->status.nominated_node_name.empty();
  const model::Symbol nominated = keeps_nomination ? record.nominated->name : model::Symbol();
  const engine::PodId id = cluster().put_pod(std::move(pod));
  if (keeps_nomination && cluster().pod(id).is_waiting()) cluster().nominate(id, nominated);
}

void ClusterReplica::confirm(const engine::PodRecord& assumed) {
  auto bound = std::make_shared<model::Pod>(*assumed.pod);
  bound->node_name = assumed.node->name;
  bound->status.nominated_node_name = {};
  reserves_.confirmed(assumed.pod);
  drop_volumes(assumed);
  replace_in_place(assumed, std::move(bound));
}

void ClusterReplica::forget(const engine::PodRecord& assumed) {
  give_back(assumed);
  cluster().unbind(assumed.id);
}

void ClusterReplica::displace(const engine::PodRecord& record) {
  if (is_assumed(record)) return forget(record);
  engine::release_claims(cluster(), record);
  cluster().apply(
      engine::PodChange{.id = record.id, .pod = waiting_copy_of(*record.pod), .arrival = record.arrival});
  renew_ephemeral_claims(cluster(), *record.pod);
}

void ClusterReplica::remove(const engine::PodRecord& record) {
  if (is_assumed(record)) give_back(record);
  cluster().remove_pod(record.id);
}

void ClusterReplica::replace_in_place(const engine::PodRecord& record, model::PodRef pod) {
  cluster().apply(engine::PodChange{.id = record.id,
                                    .pod = std::move(pod),
                                    .node = record.node->name,
                                    .start_time = record.start_time,
                                    .arrival = record.arrival});
}

void ClusterReplica::give_back(const engine::PodRecord& assumed) {
  reserves_.released(assumed.pod);
  const auto details = drop_volumes(assumed);
  if (!details) return;
  for (const auto& [before, after] : details->reserved) {
    // An object that was updated since is newer than either version.
    if (cluster().objects().find(after->kind, after->ns, after->name) != after.get()) continue;
    if (before) {
      cluster().put(before);
    } else {
      cluster().remove(after->kind, after->ns, after->name);
    }
  }
}

std::shared_ptr<const engine::Decision::Details> ClusterReplica::drop_volumes(
    const engine::PodRecord& record) {
  const auto found = volumes_.find(record.id);
  if (found == volumes_.end()) return nullptr;
  auto details = found->second.arrival == record.arrival ? found->second.details : nullptr;
  set_volumes({.pod = record.id});
  return details;
}

TakenVolumes ClusterReplica::exchange_volumes(const TakenVolumes& taken) {
  auto entry = volumes_.extract(taken.pod);
  if (taken.details) volumes_.emplace(taken.pod, taken);
  return entry ? std::move(entry.mapped()) : TakenVolumes{.pod = taken.pod};
}

void ClusterReplica::set_volumes(const TakenVolumes& taken) {
  TakenVolumes before = exchange_volumes(taken);
  if (open_savepoints_ > 0) volumes_undo_.push_back(std::move(before));
  if (recording_) recording_->volumes.push_back(taken);
}

ClusterReplica::Savepoint ClusterReplica::savepoint() {
  throw_if_broken();
  if (open_savepoints_ == 0) committed_cursor_ = scheduler_.cursor();
  return {.scheduler = scheduler_.savepoint(),
          .depth = open_savepoints_++,
          .volumes_undo = volumes_undo_.size(),
          .reserves = reserves_.size(),
          .recorded_changes = recording_ ? recording_->changes.size() : 0,
          .recorded_volumes = recording_ ? recording_->volumes.size() : 0};
}

void ClusterReplica::rollback(const Savepoint& savepoint) noexcept {
  reserves_.rollback(savepoint.reserves);
  if (is_broken_) return;
  try {
    scheduler_.rollback(savepoint.scheduler);
    for (; volumes_undo_.size() > savepoint.volumes_undo; volumes_undo_.pop_back()) {
      exchange_volumes(volumes_undo_.back());
    }
  } catch (const std::bad_alloc&) {
    is_broken_ = true;
    return;
  }
  if (recording_) {  // Copies need neither the changes nor their undoing.
    recording_->changes.resize(savepoint.recorded_changes);
    recording_->volumes.resize(savepoint.recorded_volumes);
  }
  open_savepoints_ = savepoint.depth;
}

void ClusterReplica::release(const Savepoint& savepoint) {
  scheduler_.release(savepoint.scheduler);
  open_savepoints_ = savepoint.depth;
  if (open_savepoints_ == 0) volumes_undo_.clear();
}

void ClusterReplica::throw_if_broken() const {
  if (is_broken_) throw broken();
}

Error ClusterReplica::broken() {
  return {Error::Code::conflict, "memory ran out while changes were being undone: make a new cluster"};
}

Commit ClusterReplica::current_state() const {
  throw_if_broken();
  Commit state{.changes = scheduler_.cluster().contents(), .cursor = scheduler_.cursor()};
  for (const auto& [id, taken] : volumes_) state.volumes.push_back(taken);
  return state;
}

Commit ClusterReplica::committed_state() const {
  Commit state = current_state();
  if (open_savepoints_ > 0) state.cursor = committed_cursor_;
  const std::span<const engine::Change> undo = scheduler_.cluster().undo_log();
  state.changes.insert(state.changes.end(), undo.rbegin(), undo.rend());
  state.volumes.insert(state.volumes.end(), volumes_undo_.rbegin(), volumes_undo_.rend());
  return state;
}

void ClusterReplica::apply(const Commit& commit) {
  if (cluster().pod_count() == 0) cluster().expect_pods(commit.changes.size());
  std::vector<const model::Pod*> pods;
  for (std::span<const engine::Change> rest = commit.changes; !rest.empty();) {
    const std::span next = rest.first(std::min(rest.size(), engine::Cluster::kPodsFetchedTogether));
    pods.clear();
    for (const engine::Change& change : next) {
      const auto* of_pod = std::get_if<engine::PodChange>(&change);
      if (of_pod != nullptr && of_pod->pod) pods.push_back(of_pod->pod.get());
    }
    cluster().prefetch_to_put(pods);
    for (const engine::Change& change : next) cluster().apply(change);
    rest = rest.subspan(next.size());
  }
  for (const TakenVolumes& taken : commit.volumes) exchange_volumes(taken);
  scheduler_.set_cursor(commit.cursor);
}

void ClusterReplica::start_recording() { cluster().feed_changes_to(&recording_.emplace().changes); }

std::optional<Commit> ClusterReplica::finish_recording() {
  cluster().feed_changes_to(nullptr);
  if (recording_) recording_->cursor = scheduler_.cursor();
  return std::exchange(recording_, std::nullopt);
}

std::vector<const engine::PodRecord*> in_arrival_order(const engine::NodeRecord& node) {
  std::vector<const engine::PodRecord*> pods(node.pods.begin(), node.pods.end());
  for (const engine::PodRecord* record : pods)
    parallel::prefetch_bytes(record, offsetof(engine::PodRecord, requests));
  std::sort(pods.begin(), pods.end(), [](const auto* a, const auto* b) { return a->arrival < b->arrival; });
  return pods;
}

}  // namespace stowage::controllers
