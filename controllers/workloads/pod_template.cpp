#include "controllers/workloads/pod_template.h"

namespace stowage::controllers {

std::shared_ptr<const model::OwnerReference> controller_reference(const model::Object& owner) {
  const model::KindInfo& kind = model::info(owner.kind);
  return std::make_shared<const model::OwnerReference>(model::OwnerReference{
      model::Symbol(kind.api_version), model::Symbol(kind.name), owner.name, owner.uid});
}

model::Pod pod_from_template(const model::Workload& workload) {
  const model::Pod& source = workload.pod_template;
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

}  // namespace stowage::controllers
