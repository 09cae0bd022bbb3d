#include "api/triage/replay.h"

#include <algorithm>

#include "api/session/access.h"
#include "api/triage/triage.h"
#include "controllers/cluster/api_server.h"
#include "controllers/workloads/pod_template.h"
#include "questions/shortfall.h"

namespace stowage::api {
namespace {

// False if no setting is for pods.
bool edit_spec(model::Shared<model::PodSpec>& spec, std::span<const Setting> settings) {
  bool is_edited = false;
  for (const auto& [edit, strength] : settings) {
    if (!edit->of_pod) continue;
    edit->of_pod(spec.edit(), strength);
    is_edited = true;
  }
  return is_edited;
}

std::string owner_of_turn(const controllers::ApplyPlan& plan, const controllers::ApplyPlan::Turn& turn) {
  return turn.workload ? plan.rows[turn.row].str() : owner_of(turn.pod);
}

}  // namespace

std::string owner_of(const model::PodRef& pod) { return owner_of(row_of(engine::Decision{.pod = pod})); }

Replay::Replay(ClusterReplica& replica, const WhatIfQuestion& question, const questions::Loaded& loaded,
               questions::NodeFiles files, questions::NodeCounts counts)
    : replica_(replica),
      question_(question),
      loaded_(loaded),
      files_(files),
      counts_(std::move(counts)),
      disrupted_(questions::Change(replica, question, loaded, files).nodes()) {
  for (const engine::PodId id : cluster().waiting_pods())
    pods_by_owner_[owner_of(cluster().pod(id).pod)].push_back(id);
  for (const auto* nodes : {&disrupted_.deleted, &disrupted_.failed, &disrupted_.drained}) {
    for (const model::Symbol& node : *nodes) {
      for (const engine::PodRecord* record : controllers::movable_pods(*cluster().find_node(node)))
        pods_by_owner_[owner_of(record->pod)].push_back(record->id);
    }
  }
  for (const RejectedPod& row : loaded.rejected) {
    if (row.pod->applied) with_rejected_.insert(owner_of(row.pod));
  }
  if (loaded.plan != nullptr) {
    for (const controllers::ApplyPlan::Turn& turn : loaded.plan->turns) {
      if (turn.workload) with_turns_.insert(owner_of_turn(*loaded.plan, turn));
    }
  }
  const Undo undo(replica_);
  before_ = play(loaded);
}

std::int64_t Replay::largest_rollout(const Owners& owners) const {
  std::int64_t most = 0;
  if (loaded_.plan == nullptr) return most;
  for (const controllers::ApplyPlan::Turn& turn : loaded_.plan->turns) {
    if (!turn.before || !owners.contains(owner_of_turn(*loaded_.plan, turn))) continue;
    if (turn.workload->strategy.type != model::UpdateStrategy::Type::RollingUpdate) continue;
    if (turn.workload->kind == model::Kind::Deployment)
      most = std::max<std::int64_t>(most, controllers::replica_count(*turn.workload));
    if (turn.workload->kind == model::Kind::DaemonSet)
      most = std::max(most, static_cast<std::int64_t>(cluster().node_count()));
  }
  return most;
}

bool Replay::has_surging_daemons(const Owners& owners) const {
  return loaded_.plan != nullptr &&
         std::ranges::any_of(loaded_.plan->turns, [&](const controllers::ApplyPlan::Turn& turn) {
           return turn.workload && turn.workload->kind == model::Kind::DaemonSet &&
                  turn.workload->strategy.max_surge.value > 0 &&
                  owners.contains(owner_of_turn(*loaded_.plan, turn));
         });
}

std::size_t Replay::Trouble::of(const Owners& owners) const {
  std::size_t sum = 0;
  for (const auto& [owner, count] : by_owner) sum += owners.contains(owner) ? count : 0;
  return sum;
}

Replay::Trouble Replay::trouble_in(const controllers::DisruptionOutcome& outcome,
                                   const questions::Change& change) {
  Trouble trouble;
  const auto add = [&](const std::string& owner, std::size_t count = 1) {
    trouble.by_owner[owner] += count;
    trouble.total += count;
  };
  const auto add_decision = [&](const engine::Decision& decision) {
    if (!decision.has_node()) add(owner_of(decision.pod));
    if (decision.has_node() && decision.details) trouble.total += decision.details->victims.size();
  };
  for (const controllers::DisplacedPod& pod : outcome.displaced) {
    if (pod.decision) add_decision(*pod.decision);
    if (!pod.decision && (pod.rejection || pod.waits_for)) add(owner_of(pod.old));
  }
  std::ranges::for_each(outcome.others.decisions, add_decision);
  for (const auto* rejected : {&outcome.others.rejected, &change.rejected()}) {
    for (const RejectedPod& row : *rejected) add(owner_of(row.pod));
  }
  for (const controllers::StrandedPod& stranded : outcome.stranded) add(owner_of(stranded.pod));
  for (const WorkloadResult& row : outcome.others.workloads) {
    if (row.status >= WorkloadStatus::stuck)
      add(row.str(), std::max<std::int64_t>(row.wanted - row.placed, 1));
  }
  work_ += outcome.displaced.size() + outcome.others.decisions.size() + cluster().pod_count() / 100 + 10;
  return trouble;
}

Replay::Trouble Replay::play(const questions::Loaded& loaded) {
  const questions::Change change(replica_, question_, loaded, files_);
  change.add_nodes(replica_, counts_);
  return trouble_in(change.play_quietly(replica_, change.nodes()), change);
}

bool Replay::create_again(const std::string& owner, std::span<const Setting> settings, Start& start) {
  controllers::ApiServer api(replica_);
  std::vector<model::PodRef> pods;
  for (const engine::PodId id : pods_by_owner_[owner]) {
    if (std::erase(start.waiting, id) == 0) continue;
    pods.push_back(cluster().pod(id).pod);
    api.delete_pod(cluster().pod(id));
  }
  std::erase_if(start.rejected, [&](const RejectedPod& row) {
    const bool is_its_own = owner_of(row.pod) == owner;
    if (is_its_own) pods.push_back(row.pod);
    return is_its_own;
  });
  for (const model::PodRef& original : pods) {
    auto pod = std::make_shared<model::Pod>(*original);
    edit_spec(pod->spec, settings);
    const engine::PodRecord* record = api.create_pod(std::move(pod)).record;
    if (record == nullptr || !record->is_waiting()) return false;
    start.waiting.push_back(record->id);
  }
  api.write_quota_status();
  if (!start.plan) return true;
  for (WorkloadResult& row : start.plan->rows) {
    if (row.wanted != std::ssize(pods) || row.str() != owner) continue;
    row.status = WorkloadStatus::complete;
    row.placed = row.wanted;
  }
  return true;
}

bool Replay::edit_pods(const std::string& owner, std::span<const Setting> settings) {
  controllers::PodAdmission admission(cluster().objects(), replica_.setup().admission);
  const auto admitted = [&](model::Pod pod, const model::Shared<model::PodSpec>& spec) {
    pod.spec = spec;
    return admission.admit(pod, controllers::Arrival::applied) ? std::nullopt : std::optional(pod.spec);
  };
  std::set<controllers::WorkloadName> makers;  // Of the replacements.
  model::Shared<model::PodSpec> original;      // Replicas share their spec, and should go on doing so.
  model::Shared<model::PodSpec> edited;
  for (const engine::PodId id : pods_by_owner_[owner]) {
    const engine::PodRecord& record = cluster().pod(id);
    if (&*record.pod->spec != &*original) {
      edited = original = record.pod->spec;
      if (!edit_spec(edited, settings)) return true;
      // Admission may refuse the edit, or undo it. It refuses any pod whose classes a dump lacks.
      const auto checked = admitted(*record.pod, edited);
      if (!checked && admitted(*record.pod, original)) return false;
      if (checked) edited = *checked;
    }
    if (const auto maker = controllers::direct_workload(*record.pod); maker && record.node != nullptr)
      makers.insert(*maker);
    auto pod = std::make_shared<model::Pod>(*record.pod);
    pod->spec = edited;
    replica_.update(record, std::move(pod));
  }
  for (const controllers::WorkloadName& maker : makers) {
    const model::Object* stored = cluster().objects().find(maker.kind, maker.ns, maker.name);
    if (stored == nullptr) continue;
    auto workload = std::make_shared<model::Workload>(static_cast<const model::Workload&>(*stored));
    edit_spec(workload->pod_template.spec, settings);
    cluster().put(std::move(workload));
  }
  return true;
}

void Replay::edit_turns(controllers::ApplyPlan& plan, const Owners& owners,
                        std::span<const Setting> settings) {
  for (controllers::ApplyPlan::Turn& turn : plan.turns) {
    if (!owners.contains(owner_of_turn(plan, turn))) continue;
    if (!turn.workload) {
      auto pod = std::make_shared<model::Pod>(*turn.pod);
      edit_spec(pod->spec, settings);
      turn.pod = std::move(pod);
      continue;
    }
    auto workload = std::make_shared<model::Workload>(*turn.workload);
    if (edit_spec(workload->pod_template.spec, settings)) {  // Then it is a new revision.
      ++workload->digests.whole;
      ++workload->template_digest;
      turn.same_template = false;
    }
    for (const auto& [edit, strength] : settings) {
      if (edit->of_workload) edit->of_workload(*workload, strength);
    }
    if (cluster().objects().find(workload->kind, workload->ns, workload->name) != nullptr)
      cluster().put(workload);
    turn.workload = std::move(workload);
  }
}

bool Replay::works(const Owners& owners, std::span<const Setting> settings) {
  if (before_.of(owners) == 0) return false;
  const Undo undo(replica_);
  for (const auto& [edit, strength] : settings) {
    if (edit->of_cluster) edit->of_cluster(cluster(), strength);
  }
  Start start = {loaded_.waiting, {loaded_.rejected.begin(), loaded_.rejected.end()}};
  if (loaded_.plan != nullptr) edit_turns(start.plan.emplace(*loaded_.plan), owners, settings);
  for (const std::string& owner : owners) {
    if (with_turns_.contains(owner)) continue;
    if (!(with_rejected_.contains(owner) ? create_again(owner, settings, start) : edit_pods(owner, settings)))
      return false;
  }
  const Trouble after = play({std::move(start.waiting), start.rejected, loaded_.quotas,
                              loaded_.applied_claims, start.plan ? &*start.plan : nullptr});
  return after.of(owners) == 0 && after.total <= before_.total - before_.of(owners);
}

std::optional<questions::NodeCounts> Replay::fewest_copies(const Owners& owners,
                                                           const std::vector<model::Symbol>& nodes) {
  WhatIfQuestion question = question_;
  std::vector<engine::Cluster*> files(files_.begin(), files_.end());
  for (const model::Symbol& node : nodes) {
    question.more_likes.push_back({.node = node.str()});
    files.push_back(nullptr);
  }
  const questions::Change change(replica_, question, loaded_, files);
  const std::size_t others_before = before_.total - before_.of(owners);
  std::map<questions::NodeCounts, std::size_t> shortfalls;
  questions::FoundCounts found =
      questions::find_node_counts(nodes.size(), [&](const questions::NodeCounts& more) {
        const Undo undo(replica_);
        questions::NodeCounts counts = counts_;
        counts.insert(counts.end(), more.begin(), more.end());
        questions::AddedNodes added = change.add_nodes(replica_, counts);
        added.erase(added.begin(), added.begin() + std::ssize(counts_));
        const controllers::DisruptionOutcome outcome = change.play_quietly(replica_, change.nodes());
        questions::Probe probe = questions::Shortfall(replica_, change, outcome).probe(added, change.nodes());
        const Trouble after = trouble_in(outcome, change);
        const std::size_t own = after.of(owners);
        shortfalls[more] = probe.shortfall = own + std::max(after.total - own, others_before) - others_before;
        probe.least_more = 0;  // It counts the others' pods too.
        return probe;
      });
  const bool adds_any = std::ranges::any_of(found.counts, [](std::int64_t count) { return count > 0; });
  if (!adds_any || shortfalls.at(found.counts) > 0) return std::nullopt;
  return std::move(found.counts);
}

}  // namespace stowage::api
