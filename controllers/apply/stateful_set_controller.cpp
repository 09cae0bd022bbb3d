#include <fmt/core.h>

#include <map>
#include <set>

#include "controllers/apply/revisions.h"
#include "controllers/apply/rollout_controllers.h"
#include "controllers/workloads/pod_template.h"
#include "controllers/workloads/stateful_pods.h"

namespace stowage::controllers {
namespace {

// A pod's slot is its ordinal.
class StatefulSetController final : public WorkloadController {
 public:
  StatefulSetController(ControllerContext& context, const ApplyPlan::Turn& turn,
                        const ExistingObjects::Owned& owned)
      : WorkloadController(context),
        set_(*turn.workload),
        revisions_(turn, owned.children, owned.pods),
        updated_pods_(set_, set_.pod_template, revisions_.update_label()),
        current_pods_(set_, revisions_.current_template(), revisions_.current_label()),
        first_(set_.first_ordinal),
        end_(first_ + replica_count(set_)),
        first_updated_(first_ + (is_rolling() ? set_.strategy.partition : 0)) {
    for (std::int64_t ordinal = first_; ordinal < end_; ++ordinal) missing_.insert(missing_.end(), ordinal);
    for (const engine::PodRecord* record : without_terminated(owned.pods)) {
      const std::optional<std::int64_t> ordinal = ordinal_of(*record->pod, set_.name);
      if (!ordinal || pods_.contains(*ordinal)) continue;
      if (record->pod->is_finished()) {
        api().delete_pod(*record);
      } else {
        adopt(*record, *ordinal);
      }
    }
  }

  void sync() override {
    while (set_.ordered_ready ? step_in_order() : step_in_parallel()) {
    }
  }

  void write_status() override {
    revisions_.write(cluster());
    auto stored = std::make_shared<model::Workload>(set_);
    stored->update_revision = revisions_.update_label();
    const bool all_updated = updated_count_ == std::ssize(pods_) && missing_.empty() && unready_.empty();
    stored->current_revision = all_updated ? revisions_.update_label() : revisions_.current_label();
    cluster().put(std::move(stored));
  }

 private:
  bool is_rolling() const { return set_.strategy.type == model::UpdateStrategy::Type::RollingUpdate; }
  bool is_wanted(std::int64_t ordinal) const { return ordinal >= first_ && ordinal < end_; }
  bool is_outdated(const ControlledPod& pod) const {
    return is_rolling() && is_wanted(pod.slot) && pod.slot >= first_updated_ &&
           !revisions_.is_updated(*pod.pod);
  }

  // ---- Each step says whether it made or deleted a pod.

  // Every pod before must be ready, whatever its template, so a mended one cannot help a pod that waits.
  bool step_in_order() {
    if (!missing_.empty() && (unready_.empty() || *missing_.begin() < *unready_.begin())) {
      return create_member(*missing_.begin());
    }
    if (!unready_.empty()) return false;
    if (condemned_.empty()) return replace_highest();
    // Of several that are not ready, none may go.
    ControlledPod& highest = *pods_.at(*condemned_.rbegin());
    const auto is_unready = [&](std::int64_t ordinal) { return !pods_.at(ordinal)->ready; };
    if (!highest.ready && *std::ranges::find_if(condemned_, is_unready) != highest.slot) return false;
    return scale_down(highest);
  }

  bool step_in_parallel() {
    bool changed = false;
    for (const std::int64_t ordinal : std::vector(condemned_.rbegin(), condemned_.rend())) {
      changed |= scale_down(*pods_.at(ordinal));
    }
    for (const std::int64_t ordinal : std::vector(missing_.begin(), missing_.end()))
      changed |= create_member(ordinal);
    return replace_highest() || changed;
  }

  bool create_member(std::int64_t ordinal) {
    const StatefulPods& maker = ordinal < first_updated_ ? current_pods_ : updated_pods_;
    std::shared_ptr<model::Pod> pod = maker.make(ordinal);
    pod->applied = true;
    for (const auto& claim : maker.claims(ordinal)) {
      if (const Rejection rejection = api().create(claim)) {
        refusals_[ordinal] = {pod,
                              fmt::format("its claim {} is refused: {}", claim->name.view(), *rejection)};
        return false;
      }
    }
    // One that no controller has is adopted upstream, and then replaced for its lack of a revision.
    while (const engine::PodRecord* namesake = cluster().find_pod(pod->ns, pod->name))
      api().delete_pod(*namesake);
    std::optional<RejectedPod> refusal = create_pod(std::move(pod), ordinal);
    if (refusal) refusals_[ordinal] = std::move(*refusal);
    return !refusal;
  }

  bool scale_down(ControlledPod& pod) {
    if (pod.cannot_end) return false;
    delete_pod(pod);
    if (set_.deletes_claims_when_scaled) {
      for (const auto& claim : updated_pods_.claims(pod.slot))
        api().delete_object(claim->kind, claim->ns, claim->name);
    }
    return true;
  }

  // Once every pod above it is there and ready.
  bool replace_highest() {
    if (outdated_.empty()) return false;
    const std::int64_t ordinal = *outdated_.rbegin();
    if (unready_.upper_bound(ordinal) != unready_.end() || missing_.upper_bound(ordinal) != missing_.end())
      return false;
    if (pods_.at(ordinal)->cannot_end) return false;
    delete_pod(*pods_.at(ordinal));
    return true;
  }

  // ---- Bookkeeping.

  void on_added(ControlledPod& pod) override {
    pods_[pod.slot] = &pod;
    if (revisions_.is_updated(*pod.pod)) ++updated_count_;
    if (!is_wanted(pod.slot)) {
      condemned_.insert(pod.slot);
      return;
    }
    missing_.erase(pod.slot);
    refusals_.erase(pod.slot);
    unready_.insert(pod.slot);
    if (is_outdated(pod)) outdated_.insert(pod.slot);
    if (!pod.node.empty()) on_placed(pod);
  }

  void on_placed(ControlledPod& pod) override {
    if (pod.ready) unready_.erase(pod.slot);
    if (counts_as_placed(pod)) ++placed_;
  }

  void on_gone(ControlledPod& pod, Cause /*cause*/) override {
    if (counts_as_placed(pod)) --placed_;
    if (revisions_.is_updated(*pod.pod)) --updated_count_;
    pods_.erase(pod.slot);
    for (std::set<std::int64_t>* ordinals : {&unready_, &outdated_, &condemned_}) ordinals->erase(pod.slot);
    if (is_wanted(pod.slot)) missing_.insert(pod.slot);
  }

  bool counts_as_placed(const ControlledPod& pod) const {
    return !pod.node.empty() && !pod.pod->terminating && is_wanted(pod.slot) && !outdated_.contains(pod.slot);
  }

  // ---- The verdict.

  Progress progress() const override { return {end_ - first_, placed_}; }

  void list_refused(std::vector<RejectedPod>& rejected) override {
    for (const auto& [ordinal, refusal] : refusals_) rejected.push_back(refusal);
  }

  std::string hindrance() const override {
    if (unready_.empty()) return {};
    const ControlledPod& pod = *pods_.at(set_.ordered_ready ? *unready_.begin() : *unready_.rbegin());
    const std::string name = pod.pod->full_name();
    if (pod.pod->terminating || (pod.cannot_end && outdated_.contains(pod.slot)))
      return waits_for_end(*pod.pod);
    if (set_.ordered_ready && outdated_.contains(pod.slot)) {
      return "under OrderedReady, " + name +
             " gets the new template only once it is ready, or someone deletes it";
    }
    if (!pod.node.empty()) return "waits for pod " + name + ", which is not ready";
    return set_.ordered_ready && !missing_.empty() ? "under OrderedReady, no pod after it is made" : "";
  }

  const model::Workload& set_;
  Revisions revisions_;
  StatefulPods updated_pods_;
  StatefulPods current_pods_;
  std::int64_t first_;
  std::int64_t end_;
  std::int64_t first_updated_;

  std::map<std::int64_t, ControlledPod*> pods_;
  std::set<std::int64_t> missing_;  // These three hold only wanted ordinals.
  std::set<std::int64_t> unready_;
  std::set<std::int64_t> outdated_;
  std::set<std::int64_t> condemned_;
  std::map<std::int64_t, RejectedPod> refusals_;
  std::int64_t placed_ = 0;
  std::int64_t updated_count_ = 0;
};

}  // namespace

std::unique_ptr<WorkloadController> make_stateful_set_controller(ControllerContext& context,
                                                                 const ApplyPlan::Turn& turn,
                                                                 const ExistingObjects::Owned& owned) {
  return std::make_unique<StatefulSetController>(context, turn, owned);
}

}  // namespace stowage::controllers
