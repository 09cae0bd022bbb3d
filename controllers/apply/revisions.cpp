#include "controllers/apply/revisions.h"

#include <algorithm>
#include <set>

#include "controllers/workloads/pod_template.h"

namespace stowage::controllers {
namespace {

const model::Symbol* revision_hash_of(const model::Object& object) {
  static const model::Symbol kKey = "controller-revision-hash";
  return find(object.labels, kKey);
}

// A DaemonSet counts its templates, and that needs no ControllerRevision. Nothing if either lacks the count.
std::optional<bool> is_of_generation(const model::Pod& pod, const model::Workload& daemon_set) {
  static const model::Symbol kAnnotation = "deprecated.daemonset.template.generation";
  static const model::Symbol kLabel = "pod-template-generation";
  const model::Symbol* generation = find(daemon_set.annotations, kAnnotation);
  const model::Symbol* own = find(pod.labels, kLabel);
  return generation != nullptr && own != nullptr ? std::optional(*generation == *own) : std::nullopt;
}

// Of the last pod that may have the workload's template. Empty if there is none.
model::Symbol label_on_pods(const model::Workload& workload, std::span<const engine::PodRecord* const> pods) {
  for (auto record = pods.rbegin(); record != pods.rend(); ++record) {
    const model::Symbol* label = revision_hash_of(*(*record)->pod);
    if (label != nullptr && is_of_generation(*(*record)->pod, workload).value_or(true)) return *label;
  }
  return {};
}

}  // namespace

Revisions::Revisions(const ApplyPlan::Turn& turn, std::span<const model::ObjectRef> children,
                     std::span<const engine::PodRecord* const> pods)
    : turn_(turn) {
  for (const model::ObjectRef& child : children) {
    if (child->kind != model::Kind::ControllerRevision) continue;
    history_.push_back(std::static_pointer_cast<const model::ControllerRevision>(child));
  }
  if (turn.before) {
    stored_label_ = recorded_label(*turn.before);
    trusts_labels_ = !turn.same_template || !stored_label_.empty();
    if (stored_label_.empty()) stored_label_ = label_on_pods(*turn.before, pods);
  }
  if (turn.same_template) {
    update_label_ = stored_label_;
  } else if (const model::ControllerRevision* earlier = with_template(*turn.workload)) {
    update_label_ = label_of(*earlier);
  }
  if (update_label_.empty()) update_label_ = unused_label(pods);

  current_label_ = update_label_;
  if (turn.before && !turn.before->current_revision.empty()) {
    current_label_ = turn.before->current_revision;
  } else if (turn.before && !turn.same_template) {
    current_label_ = stored_label_.empty() ? revision_label(*turn.before) : stored_label_;
  }
}

bool Revisions::is_updated(const model::Pod& pod) const {
  const model::Symbol* label = revision_hash_of(pod);
  const bool has_label = trusts_labels_ && label != nullptr && *label == update_label_;
  if (const std::optional<bool> is_current = is_of_generation(pod, *turn_.workload))
    return *is_current || has_label;
  return label != nullptr && trusts_labels_ ? has_label : turn_.same_template;
}

const model::Pod& Revisions::current_template() const {
  const model::ControllerRevision* current = with_label(current_label_);
  if (current != nullptr && current->pod_template) return *current->pod_template;
  return (turn_.before ? turn_.before : turn_.workload)->pod_template;
}

void Revisions::write(engine::Cluster& cluster) const {
  if (turn_.same_template) return;
  std::int64_t number = 0;
  for (const auto& revision : history_) number = std::max(number, revision->revision);
  const auto add = [&](const model::Workload& workload, const model::Symbol& label) {
    auto revision = std::make_shared<model::ControllerRevision>();
    const bool is_stateful = workload.kind == model::Kind::StatefulSet;
    revision->ns = workload.ns;
    revision->name = is_stateful ? label : model::Symbol(workload.name.str() + '-' + label.str());
    revision->labels = {{is_stateful ? "controller.kubernetes.io/hash" : "controller-revision-hash", label}};
    revision->controller = controller_reference(workload);
    revision->revision = ++number;
    revision->pod_template = workload.pod_template;
    revision->digests = workload.digests;
    cluster.put(std::move(revision));
  };
  if (turn_.before && !stored_label_.empty() && with_label(stored_label_) == nullptr)
    add(*turn_.before, stored_label_);
  add(*turn_.workload, update_label_);
}

const model::ControllerRevision* Revisions::with_template(const model::Workload& workload) const {
  const model::ControllerRevision* latest = nullptr;
  for (const auto& revision : history_) {
    if (revision->digests.whole != workload.digests.whole) continue;
    if (latest == nullptr || revision->revision > latest->revision) latest = revision.get();
  }
  return latest;
}

const model::ControllerRevision* Revisions::with_label(const model::Symbol& label) const {
  const auto found =
      std::ranges::find_if(history_, [&](const auto& revision) { return label_of(*revision) == label; });
  return found != history_.end() ? found->get() : nullptr;
}

model::Symbol Revisions::label_of(const model::ControllerRevision& revision) const {
  if (turn_.workload->kind == model::Kind::StatefulSet) return revision.name;
  const model::Symbol* hash = revision_hash_of(revision);
  return hash != nullptr ? *hash : model::Symbol();
}

// Empty unless its status or a ControllerRevision says.
model::Symbol Revisions::recorded_label(const model::Workload& stored) const {
  if (!stored.update_revision.empty()) return stored.update_revision;
  const model::ControllerRevision* revision = with_template(stored);
  return revision != nullptr ? label_of(*revision) : model::Symbol();
}

model::Symbol Revisions::unused_label(std::span<const engine::PodRecord* const> pods) const {
  std::set<model::Symbol> used;
  for (const engine::PodRecord* record : pods) {
    if (const model::Symbol* label = revision_hash_of(*record->pod)) used.insert(*label);
  }
  for (std::uint64_t collision = 0;; ++collision) {
    model::Symbol label = revision_label(*turn_.workload, collision);
    if (!used.contains(label) && with_label(label) == nullptr) return label;
  }
}

}  // namespace stowage::controllers
