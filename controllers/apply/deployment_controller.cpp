#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "controllers/apply/replica_set_controller.h"
#include "controllers/apply/replica_set_history.h"
#include "controllers/apply/rollout_controllers.h"
#include "controllers/workloads/pod_template.h"

namespace stowage::controllers {
namespace {

constexpr const char* kDesiredReplicasAnnotation = "deployment.kubernetes.io/desired-replicas";
constexpr const char* kMaxReplicasAnnotation = "deployment.kubernetes.io/max-replicas";

class DeploymentController final : public ReplicaSetController {
 public:
  DeploymentController(ControllerContext& context, const ApplyPlan::Turn& turn,
                       const ExistingObjects::Owned& owned)
      : ReplicaSetController(context, true),
        deployment_(turn.workload),
        replicas_(replica_count(*deployment_)) {
    if (is_rolling()) {
      max_surge_ = deployment_->strategy.max_surge.rounded_up(replicas_);
      max_unavailable_ = deployment_->strategy.max_unavailable.rounded_down(replicas_);
      if (max_surge_ == 0 && max_unavailable_ == 0) max_unavailable_ = 1;
      max_unavailable_ = std::min(max_unavailable_, replicas_);
    }
    const ReplicaSetHistory history(turn, owned.children,
                                    turn.same_template ? owned.pods : without_terminated(owned.pods));
    newest_ = history.newest;
    for (const ReplicaSetHistory::Entry& entry : history.entries) {
      sets_.push_back({entry.object, replica_count(*entry.object)});
      adopt_active(entry.pods, sets_.size() - 1);
      for (const engine::PodRecord* record : entry.pods) {
        const bool is_old = sets_.size() - 1 != newest_ && !record->pod->is_finished();
        if (is_old && is_on_unreachable_node(*record)) never_ending_ = record->pod;
      }
    }
    // Upstream scales first, so with a new template and a higher count the old ReplicaSet grows.
    if (deployment_->paused || is_scaling_event(turn.before.get())) scale();
  }

  void sync() override {
    do {
      manage_replicas();
    } while (!deployment_->paused && (is_rolling() ? roll() : recreate()));
  }

  void write_status() override {
    std::int64_t last_revision = 0;
    for (std::size_t i = 0; i < sets_.size(); ++i) {
      if (i != newest_) last_revision = std::max(last_revision, revision_of(sets_[i]));
    }
    for (std::size_t i = 0; i < sets_.size(); ++i) {
      const ReplicaSet& set = sets_[i];
      if (i != newest_ && set.size == replica_count(*set.object)) continue;
      if (cluster().objects().find(model::Kind::ReplicaSet, set.object->ns, set.object->name) == nullptr)
        continue;
      auto object = std::make_shared<model::Workload>(*set.object);
      const auto annotate = [&](const char* key, std::int64_t number) {
        model::set(object->annotations, key, model::Symbol(std::to_string(number)));
      };
      object->replicas = static_cast<std::int32_t>(set.size);
      annotate(kDesiredReplicasAnnotation, replicas_);
      annotate(kMaxReplicasAnnotation, replicas_ + max_surge_);
      if (i == newest_) annotate(kRevisionAnnotation, std::max(revision_of(set), last_revision + 1));
      if (object->replicas != set.object->replicas || object->annotations != set.object->annotations) {
        cluster().put(std::move(object));
      }
    }
  }

 private:
  static std::int64_t revision_of(const ReplicaSet& set) {
    return annotated_number(*set.object, kRevisionAnnotation).value_or(0);
  }
  bool is_rolling() const { return deployment_->strategy.type == model::UpdateStrategy::Type::RollingUpdate; }

  std::int64_t total(std::int64_t ReplicaSet::*count) const {
    return std::accumulate(sets_.begin(), sets_.end(), std::int64_t{0},
                           [&](std::int64_t sum, const ReplicaSet& set) { return sum + set.*count; });
  }
  std::int64_t total_of_old(std::int64_t ReplicaSet::*count) const {
    return total(count) - (newest_ ? sets_[*newest_].*count : 0);
  }

  // ---- A change of count.

  bool is_scaling_event(const model::Workload* before) const {
    return std::ranges::any_of(sets_, [&](const ReplicaSet& set) {
      const std::int64_t former = before != nullptr ? replica_count(*before) : replicas_;
      return set.size > 0 &&
             annotated_number(*set.object, kDesiredReplicasAnnotation).value_or(former) != replicas_;
    });
  }

  void scale() {
    std::vector<ReplicaSet*> active;
    for (ReplicaSet& set : sets_) {
      if (set.size > 0) active.push_back(&set);
    }
    if (active.size() == 1) {
      active.front()->size = replicas_;
    } else if (active.empty() && !sets_.empty()) {
      sets_[newest_.value_or(sets_.size() - 1)].size = replicas_;
    } else if (newest_ && sets_[*newest_].size == replicas_ && sets_[*newest_].available == replicas_) {
      empty_old_sets();
    } else if (is_rolling() && !active.empty()) {
      scale_in_proportion(std::move(active));
    }
  }

  void scale_in_proportion(std::vector<ReplicaSet*> active) {
    const std::int64_t allowed = replicas_ > 0 ? replicas_ + max_surge_ : 0;
    const std::int64_t before = total(&ReplicaSet::size);
    std::int64_t left = allowed - before;
    // The largest come first. Of equals the newer gains, and the older loses.
    if (left > 0) std::ranges::reverse(active);
    std::ranges::stable_sort(active, std::greater(), &ReplicaSet::size);
    for (ReplicaSet* set : active) {
      if (left == 0) break;
      const std::int64_t noted = annotated_number(*set->object, kMaxReplicasAnnotation).value_or(0);
      const double share = static_cast<double>(set->size) / static_cast<double>(noted > 0 ? noted : before);
      const std::int64_t fraction = std::llround(share * static_cast<double>(allowed)) - set->size;
      const std::int64_t change = allowed > before ? std::min(fraction, left) : std::max(fraction, left);
      set->size += change;
      left -= change;
    }
    active.front()->size = std::max<std::int64_t>(active.front()->size + left, 0);
  }

  // ---- A change of template. Each of these says whether it changed a size.

  bool empty_old_sets() {
    const bool had_size = total_of_old(&ReplicaSet::size) > 0;
    for (std::size_t i = 0; i < sets_.size(); ++i) {
      if (i != newest_) sets_[i].size = 0;
    }
    return had_size;
  }

  bool recreate() {
    if (empty_old_sets()) return true;
    if (never_ending_ || !has_new_set()) return false;
    return std::exchange(sets_[*newest_].size, replicas_) != replicas_;
  }

  bool roll() { return has_new_set() && (resize_new_set() || shrink_old_sets()); }

  bool resize_new_set() {
    std::int64_t& size = sets_[*newest_].size;
    const std::int64_t spare = std::max<std::int64_t>(replicas_ + max_surge_ - total(&ReplicaSet::size), 0);
    const std::int64_t next = std::min(size + spare, replicas_);
    return std::exchange(size, next) != next;
  }

  bool shrink_old_sets() {
    const ReplicaSet& newest = sets_[*newest_];
    const std::int64_t least_available = replicas_ - max_unavailable_;
    const std::int64_t most = total(&ReplicaSet::size) - least_available - (newest.size - newest.available);
    if (most <= 0) return false;
    const std::int64_t unhealthy =
        take_from_old_sets(most, [](const ReplicaSet& set) { return set.size - set.available; });
    const std::int64_t healthy = take_from_old_sets(total(&ReplicaSet::available) - least_available,
                                                    [](const ReplicaSet& set) { return set.size; });
    return unhealthy + healthy > 0;
  }

  // Oldest first, and from each at most what `can_spare` says. Returns how many it took.
  template <class CanSpare>
  std::int64_t take_from_old_sets(std::int64_t most, CanSpare can_spare) {
    std::int64_t taken = 0;
    for (std::size_t i = 0; i < sets_.size() && taken < most; ++i) {
      if (i == newest_) continue;
      const std::int64_t count = std::clamp<std::int64_t>(can_spare(sets_[i]), 0, most - taken);
      sets_[i].size -= count;
      taken += count;
    }
    return taken;
  }

  // Makes the ReplicaSet of the applied template if there is none. False if that is refused.
  bool has_new_set() {
    if (newest_) return true;
    std::shared_ptr<model::Workload> object;
    for (std::uint64_t collision = 0; !object || is_taken(object->name); ++collision) {
      object = new_replica_set(*deployment_, revision_label(*deployment_, collision));
    }
    object->replicas = 0;
    refusal_ = api().create(object);
    if (refusal_) return false;
    newest_ = sets_.size();
    sets_.push_back({std::move(object)});
    return true;
  }

  bool is_taken(const model::Symbol& name) const {
    return cluster().objects().find(model::Kind::ReplicaSet, deployment_->ns, name) != nullptr ||
           std::ranges::any_of(sets_, [&](const ReplicaSet& set) { return set.object->name == name; });
  }

  // ---- The verdict.

  Progress progress() const override {
    return {replicas_,
            total(&ReplicaSet::placed) - (deployment_->paused ? 0 : total_of_old(&ReplicaSet::placed))};
  }

  std::string hindrance() const override {
    if (deployment_->paused) return sets_.empty() ? "it is paused, and has rolled out no template" : "";
    if (refusal_) return "its new ReplicaSet is refused: " + *refusal_;
    if (!is_rolling() && never_ending_) return waits_for_end(*never_ending_);
    const std::int64_t old = total_of_old(&ReplicaSet::pods);
    if (old == 0) return {};
    return fmt::format("{} old {} until more new ones are ready, as maxUnavailable comes to {}", old,
                       old == 1 ? "pod stays" : "pods stay", max_unavailable_);
  }

  WorkloadRef deployment_;
  std::int64_t replicas_;
  std::int64_t max_surge_ = 0;
  std::int64_t max_unavailable_ = 0;
  std::optional<std::size_t> newest_;  // The set that has the applied template.
  Rejection refusal_;                  // Of that set.
  model::PodRef never_ending_;
};

}  // namespace

std::unique_ptr<WorkloadController> make_deployment_controller(ControllerContext& context,
                                                               const ApplyPlan::Turn& turn,
                                                               const ExistingObjects::Owned& owned) {
  return std::make_unique<DeploymentController>(context, turn, owned);
}

}  // namespace stowage::controllers
