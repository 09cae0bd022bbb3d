#include "model/object.h"

#include <array>

namespace stowage::model {

const KindInfo& info(Kind kind) {
  static constexpr std::array<KindInfo, kKindCount> kKinds = {{
      {"Node", "v1", "nodes", false},
      {"Pod", "v1", "pods", true},
      {"Namespace", "v1", "namespaces", false},
      {"Service", "v1", "services", true},
      {"ReplicationController", "v1", "replicationcontrollers", true},
      {"ReplicaSet", "apps/v1", "replicasets", true},
      {"StatefulSet", "apps/v1", "statefulsets", true},
      {"Deployment", "apps/v1", "deployments", true},
      {"DaemonSet", "apps/v1", "daemonsets", true},
      {"Job", "batch/v1", "jobs", true},
      {"CronJob", "batch/v1", "cronjobs", true},
      {"PodDisruptionBudget", "policy/v1", "poddisruptionbudgets", true},
      {"PriorityClass", "scheduling.k8s.io/v1", "priorityclasses", false},
      {"RuntimeClass", "node.k8s.io/v1", "runtimeclasses", false},
      {"LimitRange", "v1", "limitranges", true},
      {"ResourceQuota", "v1", "resourcequotas", true},
      {"PersistentVolume", "v1", "persistentvolumes", false},
      {"PersistentVolumeClaim", "v1", "persistentvolumeclaims", true},
      {"StorageClass", "storage.k8s.io/v1", "storageclasses", false},
      {"CSINode", "storage.k8s.io/v1", "csinodes", false},
      {"CSIDriver", "storage.k8s.io/v1", "csidrivers", false},
      {"CSIStorageCapacity", "storage.k8s.io/v1", "csistoragecapacities", true},
      {"VolumeAttachment", "storage.k8s.io/v1", "volumeattachments", false},
      {"HorizontalPodAutoscaler", "autoscaling/v2", "horizontalpodautoscalers", true},
      {"ControllerRevision", "apps/v1", "controllerrevisions", true},
      {"DeviceClass", "resource.k8s.io/v1", "deviceclasses", false},
      {"ResourceSlice", "resource.k8s.io/v1", "resourceslices", false},
      {"ResourceClaim", "resource.k8s.io/v1", "resourceclaims", true},
      {"ResourceClaimTemplate", "resource.k8s.io/v1", "resourceclaimtemplates", true},
      {"DeviceTaintRule", "resource.k8s.io/v1alpha3", "devicetaintrules", false},
      {"PodGroup", "scheduling.x-k8s.io/v1alpha1", "podgroups", true},
      {"PodGroup", "scheduling.volcano.sh/v1beta1", "podgroups", true},
      {"PodGroup", "scheduling.sigs.k8s.io/v1alpha1", "podgroups", true},
      {"PodGroup", "scheduling.run.ai/v2alpha2", "podgroups", true},
      {"PodGroup", "scheduling.k8s.io/v1alpha2", "podgroups", true},
      {"Workload", "scheduling.k8s.io/v1alpha1", "workloads", true},
  }};
  return kKinds[static_cast<std::size_t>(kind)];
}

std::string Object::full_name() const { return ns.empty() ? name.str() : ns.str() + '/' + name.str(); }

}  // namespace stowage::model
