#pragma once

#include <optional>
#include <span>
#include <vector>

#include "controllers/apply/apply_plan.h"
#include "engine/cluster/cluster.h"

namespace stowage::controllers {

// Which pods of a StatefulSet or DaemonSet have the applied template. ControllerRevisions tell that best.
// Without them, the workload's status does; and failing that, its pods are taken to have its stored template.
class Revisions {
 public:
  Revisions(const ApplyPlan::Turn& turn, std::span<const model::ObjectRef> children,
            std::span<const engine::PodRecord* const> pods);

  // The `controller-revision-hash` of new pods.
  const model::Symbol& update_label() const { return update_label_; }
  bool is_updated(const model::Pod& pod) const;

  // The revision that a StatefulSet had rolled out in full, which the pods below its partition get.
  const model::Symbol& current_label() const { return current_label_; }
  const model::Pod& current_template() const;

  // Adds the ControllerRevisions that the controller would have by now.
  void write(engine::Cluster& cluster) const;

 private:
  const model::ControllerRevision* with_template(const model::Workload& workload) const;
  const model::ControllerRevision* with_label(const model::Symbol& label) const;
  model::Symbol label_of(const model::ControllerRevision& revision) const;
  model::Symbol recorded_label(const model::Workload& stored) const;
  model::Symbol unused_label(std::span<const engine::PodRecord* const> pods) const;

  const ApplyPlan::Turn& turn_;
  std::vector<std::shared_ptr<const model::ControllerRevision>> history_;
  model::Symbol stored_label_;  // That of the template before this one. It may be empty.
  model::Symbol update_label_;
  model::Symbol current_label_;
  bool trusts_labels_ = true;  // Or nothing says which label the unchanged template has.
};

}  // namespace stowage::controllers
