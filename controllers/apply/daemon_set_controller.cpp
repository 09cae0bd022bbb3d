#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "controllers/apply/revisions.h"
#include "controllers/apply/rollout_controllers.h"
#include "controllers/workloads/daemon_set.h"

namespace stowage::controllers {
namespace {

// A pod's slot is the position of its node in `nodes_`.
class DaemonSetController final : public WorkloadController {
 public:
  DaemonSetController(ControllerContext& context, const ApplyPlan::Turn& turn,
                      const ExistingObjects::Owned& owned)
      : WorkloadController(context),
        set_(*turn.workload),
        revisions_(turn, owned.children, owned.pods),
        daemons_(set_, revisions_.update_label()) {
    cluster().renumber();
    for (const engine::NodeRecord* record : cluster().nodes()) {
      if (!record->live || !daemons_.stays_on(*record->node)) continue;
      changed_.insert(changed_.end(), nodes_.size());
      nodes_.push_back({record->node, daemons_.runs_on(*record->node)});
      if (nodes_.back().is_wanted) ++wanted_;
    }
    if (is_rolling()) {
      max_surge_ = set_.strategy.max_surge.rounded_up(wanted_);
      max_unavailable_ = std::max<std::int64_t>(set_.strategy.max_unavailable.rounded_up(wanted_), 1);
    }
    for (const engine::PodRecord* record : without_terminated(owned.pods)) sort_in(*record);
  }

  void sync() override {
    for (ControlledPod* pod : std::exchange(unwanted_, {})) {
      if (!pod->gone) delete_pod(*pod);
    }
    do {
      while (!changed_.empty()) review(changed_.extract(changed_.begin()).value());
      create_pods();
    } while (!changed_.empty() || start_next_node());
  }

  void write_status() override { revisions_.write(cluster()); }

 private:
  static constexpr std::int64_t kNoSlot = -1;

  struct NodeState {
    model::NodeRef node;
    bool is_wanted;  // Or a NoSchedule taint lets a pod stay, but none is made.
    ControlledPod* old_pod = nullptr;
    ControlledPod* new_pod = nullptr;
    bool is_underway = false;  // It counts against maxSurge, or else against maxUnavailable.
    bool is_placed = false;
  };

  bool is_rolling() const { return set_.strategy.type == model::UpdateStrategy::Type::RollingUpdate; }
  bool surges() const { return max_surge_ > 0; }

  void sort_in(const engine::PodRecord& record) {
    if (record.pod->is_finished()) return api().delete_pod(record);
    const model::Symbol node = record.node != nullptr ? record.node->name : node_of_daemon_pod(*record.pod);
    if (cluster().find_node(node) == nullptr) return;
    const auto found =
        std::ranges::lower_bound(nodes_, node, {}, [](const NodeState& state) { return state.node->name; });
    const bool has_place =
        found != nodes_.end() && found->node->name == node && place_of(*found, *record.pod) == nullptr;
    ControlledPod& pod = adopt(record, has_place ? found - nodes_.begin() : kNoSlot);
    if (!has_place && !pod.cannot_end) unwanted_.push_back(&pod);
  }

  ControlledPod*& place_of(NodeState& state, const model::Pod& pod) const {
    return !pod.terminating && revisions_.is_updated(pod) ? state.new_pod : state.old_pod;
  }

  // Does at once what needs no share of the budget, and notes what the node waits for.
  void review(std::size_t slot) {
    NodeState& state = nodes_[slot];
    const bool is_held = state.old_pod != nullptr && state.old_pod->cannot_end;
    if (state.old_pod != nullptr && !is_held && may_go_at_once(state)) delete_pod(*state.old_pod);
    const bool has_old = state.old_pod != nullptr;
    const bool has_new = state.new_pod != nullptr;
    if (state.is_wanted && !has_new && (!has_old || (surges() && !state.old_pod->ready)))
      to_create_.insert(slot);
    const bool is_candidate = is_rolling() && has_old && !has_new && !is_held && !to_create_.contains(slot);
    candidates_.erase(slot);
    if (is_candidate) candidates_.insert(slot);

    // A node whose pod never ends counts as unavailable for good, even if it is to get no new one.
    const bool is_surging = has_old && !is_held && (has_new || (state.old_pod->ready && !is_candidate));
    const bool is_unavailable = has_old ? is_held : has_new ? !state.new_pod->ready : state.is_wanted;
    const bool is_underway = surges() ? is_surging : is_unavailable;
    underway_ += int{is_underway} - int{std::exchange(state.is_underway, is_underway)};
    const ControlledPod* counted = has_new || is_rolling() ? state.new_pod : state.old_pod;
    const bool is_placed = state.is_wanted && counted != nullptr && !counted->node.empty();
    placed_ += int{is_placed} - int{std::exchange(state.is_placed, is_placed)};
  }

  bool may_go_at_once(const NodeState& state) const {
    if (state.new_pod != nullptr) return !surges() || !state.old_pod->ready || state.new_pod->ready;
    return surges() ? !state.is_wanted : is_rolling() && !state.old_pod->ready;
  }

  // The pods differ only in their node, so what refuses one refuses the rest.
  void create_pods() {
    for (refusal_.reset(); !to_create_.empty(); to_create_.erase(to_create_.begin()), ++next_serial_) {
      const std::size_t slot = *to_create_.begin();
      refusal_ = create_pod(next_pod(slot), static_cast<std::int64_t>(slot));
      if (refusal_) return;
    }
  }

  std::shared_ptr<model::Pod> next_pod(std::size_t slot) {
    for (;; ++next_serial_) {
      model::Symbol name = daemon_pod_name(set_, next_serial_);
      if (cluster().find_pod(set_.ns, name) == nullptr)
        return daemons_.make(*nodes_[slot].node, std::move(name));
    }
  }

  bool start_next_node() {
    if (candidates_.empty() || underway_ >= (surges() ? max_surge_ : max_unavailable_)) return false;
    const std::size_t slot = *candidates_.begin();
    if (surges()) {
      to_create_.insert(slot);
      changed_.insert(slot);
    } else {
      delete_pod(*nodes_[slot].old_pod);
    }
    return true;
  }

  // ---- Bookkeeping.

  void on_added(ControlledPod& pod) override {
    if (pod.slot != kNoSlot) place_of(nodes_[pod.slot], *pod.pod) = &pod;
    on_placed(pod);
  }

  void on_placed(ControlledPod& pod) override {
    if (pod.slot != kNoSlot) changed_.insert(pod.slot);
  }

  void on_gone(ControlledPod& pod, Cause /*cause*/) override {
    if (pod.slot != kNoSlot) place_of(nodes_[pod.slot], *pod.pod) = nullptr;
    on_placed(pod);
  }

  // ---- The verdict.

  Progress progress() const override { return {wanted_, placed_}; }

  void list_refused(std::vector<RejectedPod>& rejected) override {
    if (!refusal_) return;
    for (const std::size_t slot : to_create_) {
      const std::shared_ptr<model::Pod> pod = next_pod(slot);
      ++next_serial_;
      pod->applied = true;
      rejected.push_back({pod, refusal_->message, refusal_->over_quota});
    }
  }

  std::string hindrance() const override {
    const auto old =
        std::ranges::count_if(nodes_, [](const NodeState& state) { return state.old_pod != nullptr; });
    if (old == 0 || !is_rolling()) return {};
    for (const NodeState& state : nodes_) {
      if (!surges() && state.old_pod != nullptr && state.old_pod->cannot_end)
        return waits_for_end(*state.old_pod->pod);
    }
    const std::string staying = fmt::format("{} old {}", old, old == 1 ? "pod stays" : "pods stay");
    if (surges())
      return staying + ": with maxSurge, a node needs room and host ports for the new pod beside the old";
    return fmt::format("{} while {} {} no ready pod, as maxUnavailable comes to {}", staying, underway_,
                       underway_ == 1 ? "node has" : "nodes have", max_unavailable_);
  }

  const model::Workload& set_;
  Revisions revisions_;
  DaemonPods daemons_;
  std::vector<NodeState> nodes_;  // Those where a pod may stay, in name order.
  std::int64_t max_surge_ = 0;
  std::int64_t max_unavailable_ = 0;

  std::vector<ControlledPod*> unwanted_;
  std::set<std::size_t> changed_;
  std::set<std::size_t> to_create_;
  std::set<std::size_t> candidates_;  // Their old pod is yet to have its turn.
  std::optional<RejectedPod> refusal_;
  std::uint64_t next_serial_ = 0;
  std::int64_t wanted_ = 0;
  std::int64_t placed_ = 0;
  std::int64_t underway_ = 0;
};

}  // namespace

std::unique_ptr<WorkloadController> make_daemon_set_controller(ControllerContext& context,
                                                               const ApplyPlan::Turn& turn,
                                                               const ExistingObjects::Owned& owned) {
  return std::make_unique<DaemonSetController>(context, turn, owned);
}

}  // namespace stowage::controllers
