#include "controllers/workloads/pod_template.h"

#include <algorithm>

#include "model/names.h"

namespace stowage::controllers {

std::shared_ptr<const model::OwnerReference> controller_reference(const model::Object& owner) {
  const model::KindInfo& kind = model::info(owner.kind);
  return std::make_shared<const model::OwnerReference>(model::OwnerReference{
      model::Symbol(kind.api_version), model::Symbol(kind.name), owner.name, owner.uid});
}

model::Pod pod_from_template(const model::Workload& workload) {
  return pod_from_template(workload, workload.pod_template);
}

model::Pod pod_from_template(const model::Workload& workload, const model::Pod& source) {
  model::Pod pod;
  pod.ns = workload.ns;
  pod.labels = source.labels;
  pod.annotations = source.annotations;
  pod.controller = controller_reference(workload);
  pod.json = source.json;
  pod.spec = source.spec;
  pod.node_name = source.node_name;
  return pod;
}

model::Symbol revision_label(const model::Workload& workload, std::uint64_t collision) {
  const std::string hash = model::template_hash(workload.template_digest + collision);
  return model::Symbol(workload.kind == model::Kind::StatefulSet ? workload.name.str() + '-' + hash : hash);
}

std::int64_t replica_count(const model::Workload& workload) {
  std::int32_t count = workload.replicas.value_or(1);
  if (workload.kind == model::Kind::Job || workload.kind == model::Kind::CronJob) {
    count = workload.suspended ? 0 : std::min(count, workload.completions.value_or(count));
  }
  return std::max(count, 0);
}

}  // namespace stowage::controllers
