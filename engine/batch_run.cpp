#include "engine/batch_run.h"

#include <algorithm>
#include <tuple>

#include <absl/cleanup/cleanup.h>
#include "parallel/prefetch.h"

namespace stowage::engine {
namespace {

constexpr std::size_t kAhead = 6;

// Whether an attempt can take long, because it calls out of the engine.
bool calls_out(const SchedulerState& state) {
  const auto reads_anything = [](const ActivePlugin& plugin) {
    return plugin.info.make && plugin.info.reads == Reads::anything;
  };
  return !state.options.extenders.empty() ||
         std::any_of(state.profiles.all().begin(), state.profiles.all().end(), [&](const Profile& profile) {
           return std::any_of(profile.plugins.begin(), profile.plugins.end(), reads_anything);
         });
}

}  // namespace

BatchRun::BatchRun(SchedulerState& state, Cycle& cycle, std::span<const PodId> pods,
                   const PlaceOptions& options)
    : state_(state),
      cycle_(cycle),
      pods_(pods),
      options_(options),
      classes_(pods.size()),
      decisions_(pods.size()),
      waiting_(pods.size()) {
  cycle.begin_batch();
  cycle.classes().classify(pods, classes_, [this](std::size_t position, const PodRecord& record) {
    decisions_[position].pod = record.pod;
    waiting_[position] = {record.priority, static_cast<std::uint32_t>(position), record.pod->created,
                          record.arrival};
  });
  const auto goes_first = [](const Entry& a, const Entry& b) {
    return std::tie(b.priority, a.created, a.arrival) < std::tie(a.priority, b.created, b.arrival);
  };
  if (options.sort && !std::is_sorted(waiting_.begin(), waiting_.end(), goes_first)) {
    std::sort(waiting_.begin(), waiting_.end(), goes_first);
  }
  if (options.proceed && !calls_out(state)) attempts_per_poll_ = 64;
  if (!state.cluster.gangs().empty()) enlist_gangs();
}

void BatchRun::enlist_gangs() {
  for (const Entry& entry : waiting_) {
    const Gang::Member member = as_member(entry.position);
    if (!member.pod->in_gang) continue;
    if (!gangs_) gangs_.emplace(state_, cycle_, options_);
    gangs_->enlist(member);
  }
}

Gang::Member BatchRun::as_member(std::size_t position) {
  return {&state_.cluster.pod(pods_[position]), classes_[position], &decisions_[position]};
}

std::vector<Decision> BatchRun::run() && {
  // Most batches need two passes: one that places pods, and one that finds no room for the rest.
  for (std::size_t passes = 0; passes < 2 ? run_pass(options_.messages) : run_late_pass(); ++passes) {
    if (!options_.retry || stopped_) break;
  }
  if (stopped_ && options_.messages && options_.preemption != Preemption::skip) {
    // A pod without details failed in a pass that wrote no messages, and the pass that would have was
    // stopped.
    for (const Entry& entry : waiting_) {
      if (!decisions_[entry.position].details) decisions_[entry.position].status = Status::untried;
    }
  }
  if (has_evicted_ || gangs_) note_evictions();
  return std::move(decisions_);
}

// Where pods wait for each other, a pass may fail most of them before it places one, and their messages would
// be written for nothing. So it first runs without messages, and is undone and repeated if it was the last.
bool BatchRun::run_late_pass() {
  if (!options_.messages || gangs_ || calls_out(state_)) return run_pass(options_.messages);
  Cluster& cluster = state_.cluster;
  const Cluster::Savepoint start = cluster.savepoint();
  const std::size_t cursor = state_.cursor;
  absl::Cleanup keep = [&] { cluster.release(start); };
  if (run_pass(false)) return true;
  if (stopped_) return false;
  std::move(keep).Cancel();
  cluster.rollback(start);
  state_.cursor = cursor;
  return run_pass(true);
}

bool BatchRun::run_pass(bool messages) {
  bool placed_any = false;
  std::size_t kept = 0;
  if (gangs_) gangs_->begin_pass();
  for (std::size_t i = 0; i < waiting_.size(); ++i) {
    const Entry entry = waiting_[i];
    if (i + kAhead < waiting_.size()) fetch_ahead(i);
    if (!should_stop()) {
      // Once a pass has placed a pod, another follows, and only a pod's last failure is reported.
      placed_any |= attempt(entry.position, messages && !(placed_any && options_.retry));
    }
    if (decisions_[entry.position].status == Status::unschedulable) waiting_[kept++] = entry;
  }
  waiting_.resize(kept);
  return placed_any;
}

// An attempt mostly waits for memory, so this prefetches for the next pods in the queue. It takes three
// turns for a class: the PodClass, then its prefetch list, then the lines in that list.
void BatchRun::fetch_ahead(std::size_t now) const {
  const Cluster& cluster = state_.cluster;
  const auto position = [&](std::size_t ahead) { return waiting_[now + ahead].position; };
  parallel::prefetch(cluster.pod(pods_[position(kAhead)]));
  parallel::prefetch(decisions_[position(kAhead)]);
  if (const PodRecord& pod = cluster.pod(pods_[position(2)]); !pod.sets.empty()) {
    parallel::prefetch_bytes(pod.pod.get(), offsetof(model::Object, name));
    parallel::prefetch_line(pod.sets.data());
  }
  if (const PodRecord& pod = cluster.pod(pods_[position(1)]); !pod.sets.empty())
    parallel::prefetch_items(pod.pod->labels);

  const PodClass* third = classes_[position(3)];
  const PodClass* second = classes_[position(2)];
  const PodClass* next = classes_[position(1)];
  if (third != second && third != nullptr) parallel::prefetch(*third);
  if (second != next && second != nullptr) {
    second->prefetch_list.prefetch_itself();
    if (second->plan == nullptr) parallel::prefetch_items(second->key);
  }
  if (next != classes_[position(0)] && next != nullptr) next->prefetch_list.prefetch();
}

bool BatchRun::should_stop() {
  if (options_.proceed && !stopped_ && attempts_ % attempts_per_poll_ == 0)
    stopped_ = !options_.proceed(attempts_);
  return stopped_;
}

bool BatchRun::attempt(std::size_t position, bool message) {
  const PodId id = pods_[position];
  ++attempts_;
  if (gangs_ && gangs_->has(state_.cluster.pod(id))) return gangs_->take_turn(as_member(position), message);
  Decision& decision = decisions_[position];
  const Cycle::Options options{.preemption = options_.preemption,
                               .message = message,
                               .explanation = options_.explanation_for(state_.cluster.pod(id))};
  cycle_.attempt(state_.cluster.pod(id), classes_[position], options, decision);
  has_evicted_ |= decision.details && decision.has_node() && !decision.details->victims.empty();
  const bool has_changed_objects = decision.details && !decision.details->changed_by_post_filter.empty() &&
                                   options_.preemption != Preemption::nominate;
  return decision.has_node() || has_changed_objects;
}

// Tells the pods that this batch placed and then evicted who took their room.
void BatchRun::note_evictions() {
  absl::flat_hash_map<const Pod*, const Decision*> preemptors;
  for (const Decision& decision : decisions_) {
    if (!decision.has_node() || !decision.details) continue;
    for (const PodRef& victim : decision.details->victims) preemptors[victim.get()] = &decision;
  }
  for (Decision& decision : decisions_) {
    const auto preemptor = preemptors.find(decision.pod.get());
    if (preemptor == preemptors.end()) continue;
    auto details =
        std::make_shared<Decision::Details>(decision.details ? *decision.details : Decision::Details{});
    details->evicted_by = preemptor->second->pod;
    decision.details = std::move(details);
  }
}

}  // namespace stowage::engine
