#include "controllers/cluster/displacing.h"

#include "controllers/admission/admission.h"
#include "controllers/cluster/cluster_replica.h"
#include "controllers/cluster/pod_roles.h"
#include "controllers/workloads/expansion.h"
#include "kube/decode/sharing/daemon_pin.h"

namespace stowage::controllers {

std::vector<const engine::PodRecord*> movable_pods(const engine::NodeRecord& node) {
  std::vector<const engine::PodRecord*> pods = in_arrival_order(node);
  for (const engine::PodRecord* record : pods) parallel::prefetch<model::Object>(*record->pod);
  for (const engine::PodRecord* record : pods) parallel::prefetch_line(record->pod->controller.get());
  std::erase_if(pods, [](const engine::PodRecord* record) { return belongs_to_node(*record->pod); });
  return pods;
}

std::shared_ptr<model::Pod> waiting_copy_of(const model::Pod& pod) {
  auto copy = std::make_shared<model::Pod>(pod);
  if (!pod.node_name.empty()) kube::restore_pin(*copy);
  copy->node_name = {};
  copy->status = {};
  copy->terminating = false;
  return copy;
}

void renew_ephemeral_claims(engine::Cluster& cluster, const model::Pod& pod) {
  if (pod.spec->volumes.empty()) return;
  for (std::shared_ptr<model::PersistentVolumeClaim>& claim : ephemeral_claims(pod)) {
    admit_object(*claim, Arrival::applied, cluster.objects());
    cluster.put(std::move(claim));
  }
}

}  // namespace stowage::controllers
