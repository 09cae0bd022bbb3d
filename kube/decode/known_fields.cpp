#include "kube/decode/known_fields.h"

#include <array>

namespace stowage::kube::decode {

// Fields are searched in order, so the common ones come first. The few newer ones that are listed have a
// warning of their own.
std::span<const TypeFields> known_fields() {
  static constexpr auto kTypes = std::to_array<TypeFields>({
      {"ObjectMeta",
       "name namespace labels annotations uid generateName creationTimestamp "
       "ownerReferences:OwnerReference deletionTimestamp deletionGracePeriodSeconds finalizers generation "
       "managedFields resourceVersion selfLink"},
      {"OwnerReference", "apiVersion kind name uid controller blockOwnerDeletion"},
      {"LabelSelector", "matchLabels matchExpressions:Requirement"},
      {"Requirement", "key operator values"},
      {"Node", "apiVersion kind metadata:ObjectMeta spec:NodeSpec status:NodeStatus"},
      {"NodeSpec", "taints:Taint unschedulable podCIDR podCIDRs providerID configSource externalID"},
      {"Taint", "key value effect timeAdded"},
      {"NodeStatus",
       "capacity allocatable images:ContainerImage conditions addresses config daemonEndpoints "
       "declaredFeatures features nodeInfo phase runtimeHandlers volumesAttached volumesInUse"},
      {"ContainerImage", "names sizeBytes"},
      {"Pod", "apiVersion kind metadata:ObjectMeta spec:PodSpec status:PodStatus"},
      {"PodTemplateSpec", "metadata:ObjectMeta spec:PodSpec"},
      {"PodSpec",
       "containers:Container nodeName affinity:Affinity nodeSelector tolerations:Toleration "
       "topologySpreadConstraints:TopologySpreadConstraint volumes:Volume initContainers:Container "
       "priority priorityClassName preemptionPolicy schedulerName schedulingGates:PodSchedulingGate "
       "resources:ResourceRequirements resourceClaims:PodResourceClaim overhead runtimeClassName hostNetwork "
       "activeDeadlineSeconds automountServiceAccountToken dnsConfig dnsPolicy enableServiceLinks "
       "ephemeralContainers hostAliases hostIPC hostPID hostUsers hostname hostnameOverride "
       "imagePullSecrets os readinessGates restartPolicy schedulingGroup securityContext serviceAccount "
       "serviceAccountName setHostnameAsFQDN shareProcessNamespace subdomain terminationGracePeriodSeconds "
       "workloadRef"},
      {"PodSchedulingGate", "name"},
      {"Container",
       "name image resources:ResourceRequirements ports:ContainerPort restartPolicy args command env "
       "envFrom imagePullPolicy lifecycle livenessProbe readinessProbe resizePolicy restartPolicyRules "
       "securityContext startupProbe stdin stdinOnce terminationMessagePath terminationMessagePolicy tty "
       "volumeDevices volumeMounts workingDir"},
      {"ResourceRequirements", "requests limits claims"},
      {"ContainerPort", "containerPort name protocol hostPort hostIP"},
      {"Toleration", "key operator value effect tolerationSeconds"},
      {"Affinity", "nodeAffinity:NodeAffinity podAffinity:PodAffinity podAntiAffinity:PodAffinity"},
      {"NodeAffinity",
       "requiredDuringSchedulingIgnoredDuringExecution:NodeSelector "
       "preferredDuringSchedulingIgnoredDuringExecution:PreferredSchedulingTerm"},
      {"NodeSelector", "nodeSelectorTerms:NodeSelectorTerm"},
      {"NodeSelectorTerm", "matchExpressions:Requirement matchFields:Requirement"},
      {"PreferredSchedulingTerm", "weight preference:NodeSelectorTerm"},
      {"PodAffinity",
       "requiredDuringSchedulingIgnoredDuringExecution:PodAffinityTerm "
       "preferredDuringSchedulingIgnoredDuringExecution:WeightedPodAffinityTerm"},
      {"WeightedPodAffinityTerm", "weight podAffinityTerm:PodAffinityTerm"},
      {"PodAffinityTerm",
       "labelSelector:LabelSelector topologyKey namespaces namespaceSelector:LabelSelector matchLabelKeys "
       "mismatchLabelKeys"},
      {"TopologySpreadConstraint",
       "labelSelector:LabelSelector topologyKey maxSkew whenUnsatisfiable minDomains matchLabelKeys "
       "nodeAffinityPolicy nodeTaintsPolicy"},
      {"PodStatus",
       "phase startTime nominatedNodeName conditions containerStatuses initContainerStatuses "
       "allocatedResources ephemeralContainerStatuses extendedResourceClaimStatus hostIP hostIPs message "
       "observedGeneration podIP podIPs qosClass reason resize resourceClaimStatuses resources"},
      {"Volume",
       "name persistentVolumeClaim:ClaimSource ephemeral:EphemeralSource configMap secret emptyDir "
       "projected downwardAPI gitRepo image csi awsElasticBlockStore:AWSElasticBlockStore "
       "gcePersistentDisk:GCEPersistentDisk azureDisk azureFile cephfs cinder fc flexVolume flocker "
       "glusterfs hostPath iscsi nfs photonPersistentDisk portworxVolume quobyte rbd scaleIO storageos "
       "vsphereVolume"},
      {"ClaimSource", "claimName readOnly"},
      {"EphemeralSource", "volumeClaimTemplate:ClaimTemplate"},
      {"ClaimTemplate", "metadata:ObjectMeta spec:PersistentVolumeClaimSpec"},
      {"AWSElasticBlockStore", "volumeID readOnly fsType partition"},
      {"GCEPersistentDisk", "pdName readOnly fsType partition"},
      {"Namespace", "apiVersion kind metadata:ObjectMeta spec status"},
      {"Service", "apiVersion kind metadata:ObjectMeta spec:ServiceSpec status"},
      {"ServiceSpec",
       "selector ports type clusterIP allocateLoadBalancerNodePorts clusterIPs externalIPs externalName "
       "externalTrafficPolicy healthCheckNodePort internalTrafficPolicy ipFamilies ipFamilyPolicy "
       "loadBalancerClass loadBalancerIP loadBalancerSourceRanges publishNotReadyAddresses sessionAffinity "
       "sessionAffinityConfig trafficDistribution"},
      {"ReplicationController", "apiVersion kind metadata:ObjectMeta spec:ReplicationControllerSpec status"},
      {"ReplicationControllerSpec", "replicas selector template:PodTemplateSpec minReadySeconds"},
      {"ReplicaSet", "apiVersion kind metadata:ObjectMeta spec:ReplicaSetSpec status"},
      {"ReplicaSetSpec", "replicas selector:LabelSelector template:PodTemplateSpec minReadySeconds"},
      {"Deployment", "apiVersion kind metadata:ObjectMeta spec:DeploymentSpec status"},
      {"DeploymentSpec",
       "replicas selector:LabelSelector template:PodTemplateSpec minReadySeconds paused "
       "progressDeadlineSeconds revisionHistoryLimit strategy:UpdateStrategy"},
      {"UpdateStrategy", "type rollingUpdate:RollingUpdate"},
      {"RollingUpdate", "maxSurge maxUnavailable partition"},
      {"ControllerRevision", "apiVersion kind metadata:ObjectMeta data revision"},
      {"HorizontalPodAutoscaler",
       "apiVersion kind metadata:ObjectMeta spec:HorizontalPodAutoscalerSpec status"},
      {"HorizontalPodAutoscalerSpec",
       "scaleTargetRef minReplicas maxReplicas metrics behavior targetCPUUtilizationPercentage"},
      {"StatefulSet", "apiVersion kind metadata:ObjectMeta spec:StatefulSetSpec status"},
      {"StatefulSetSpec",
       "replicas selector:LabelSelector template:PodTemplateSpec "
       "volumeClaimTemplates:PersistentVolumeClaim ordinals:StatefulSetOrdinals minReadySeconds "
       "persistentVolumeClaimRetentionPolicy podManagementPolicy revisionHistoryLimit serviceName "
       "updateStrategy:UpdateStrategy"},
      {"StatefulSetOrdinals", "start"},
      {"DaemonSet", "apiVersion kind metadata:ObjectMeta spec:DaemonSetSpec status"},
      {"DaemonSetSpec",
       "selector:LabelSelector template:PodTemplateSpec minReadySeconds revisionHistoryLimit "
       "updateStrategy:UpdateStrategy"},
      {"Job", "apiVersion kind metadata:ObjectMeta spec:JobSpec status"},
      {"JobSpec",
       "parallelism completions completionMode suspend template:PodTemplateSpec selector:LabelSelector "
       "manualSelector activeDeadlineSeconds backoffLimit backoffLimitPerIndex managedBy maxFailedIndexes "
       "podFailurePolicy podReplacementPolicy successPolicy ttlSecondsAfterFinished"},
      {"CronJob", "apiVersion kind metadata:ObjectMeta spec:CronJobSpec status"},
      {"CronJobSpec",
       "jobTemplate:JobTemplateSpec suspend schedule concurrencyPolicy failedJobsHistoryLimit "
       "startingDeadlineSeconds successfulJobsHistoryLimit timeZone"},
      {"JobTemplateSpec", "metadata:ObjectMeta spec:JobSpec"},
      {"PodGroup", "apiVersion kind metadata:ObjectMeta spec:PodGroupSpec status"},
      {"Workload", "apiVersion kind metadata:ObjectMeta spec"},
      {"PodGroupSpec",
       "minMember minResources scheduleTimeoutSeconds minTaskMember networkTopology priorityClassName "
       "queue subGroupPolicy subGroups minSubGroup topologyConstraint preemptibility markUnschedulable "
       "schedulingBackoff parallelism completions backoffLimit"},
      {"PodDisruptionBudget",
       "apiVersion kind metadata:ObjectMeta spec:PodDisruptionBudgetSpec status:PodDisruptionBudgetStatus"},
      {"PodDisruptionBudgetSpec",
       "selector:LabelSelector maxUnavailable minAvailable unhealthyPodEvictionPolicy"},
      {"PodDisruptionBudgetStatus",
       "disruptionsAllowed disruptedPods conditions currentHealthy desiredHealthy expectedPods "
       "observedGeneration"},
      {"PriorityClass",
       "apiVersion kind metadata:ObjectMeta value globalDefault preemptionPolicy description"},
      {"RuntimeClass", "apiVersion kind metadata:ObjectMeta handler overhead:Overhead scheduling:Scheduling"},
      {"Overhead", "podFixed"},
      {"Scheduling", "nodeSelector tolerations:Toleration"},
      {"LimitRange", "apiVersion kind metadata:ObjectMeta spec:LimitRangeSpec"},
      {"LimitRangeSpec", "limits:LimitRangeItem"},
      {"LimitRangeItem", "type default defaultRequest max maxLimitRequestRatio min"},
      {"ResourceQuota",
       "apiVersion kind metadata:ObjectMeta spec:ResourceQuotaSpec status:ResourceQuotaStatus"},
      {"ResourceQuotaSpec", "hard scopes scopeSelector:ScopeSelector"},
      {"ResourceQuotaStatus", "hard used"},
      {"ScopeSelector", "matchExpressions:ScopeRequirement"},
      {"ScopeRequirement", "scopeName operator values"},
      {"PersistentVolumeClaim", "apiVersion kind metadata:ObjectMeta spec:PersistentVolumeClaimSpec status"},
      {"PersistentVolumeClaimSpec",
       "accessModes resources:ResourceRequirements storageClassName volumeName volumeMode "
       "selector:LabelSelector volumeAttributesClassName dataSource dataSourceRef"},
      {"PersistentVolume", "apiVersion kind metadata:ObjectMeta spec:PersistentVolumeSpec status"},
      {"PersistentVolumeSpec",
       "accessModes capacity storageClassName claimRef nodeAffinity:VolumeNodeAffinity volumeMode "
       "volumeAttributesClassName mountOptions persistentVolumeReclaimPolicy local csi "
       "awsElasticBlockStore:AWSElasticBlockStore gcePersistentDisk:GCEPersistentDisk azureDisk azureFile "
       "cephfs cinder fc flexVolume flocker glusterfs hostPath iscsi nfs photonPersistentDisk "
       "portworxVolume quobyte rbd scaleIO storageos vsphereVolume"},
      {"VolumeNodeAffinity", "required:NodeSelector"},
      {"StorageClass",
       "apiVersion kind metadata:ObjectMeta provisioner volumeBindingMode "
       "allowedTopologies:TopologySelectorTerm allowVolumeExpansion mountOptions parameters reclaimPolicy"},
      {"TopologySelectorTerm", "matchLabelExpressions:TopologyRequirement"},
      {"TopologyRequirement", "key values"},
      {"CSINode", "apiVersion kind metadata:ObjectMeta spec:CSINodeSpec"},
      {"CSINodeSpec", "drivers:CSINodeDriver"},
      {"CSINodeDriver", "name nodeID topologyKeys allocatable:VolumeNodeResources"},
      {"VolumeNodeResources", "count"},
      {"CSIDriver", "apiVersion kind metadata:ObjectMeta spec:CSIDriverSpec"},
      {"CSIDriverSpec",
       "storageCapacity attachRequired fsGroupPolicy nodeAllocatableUpdatePeriodSeconds podInfoOnMount "
       "preventPodSchedulingIfMissing requiresRepublish seLinuxMount tokenRequests volumeLifecycleModes"},
      {"CSIStorageCapacity",
       "apiVersion kind metadata:ObjectMeta storageClassName nodeTopology:LabelSelector capacity "
       "maximumVolumeSize"},
      {"VolumeAttachment", "apiVersion kind metadata:ObjectMeta spec:VolumeAttachmentSpec status"},
      {"VolumeAttachmentSpec", "attacher nodeName source:VolumeAttachmentSource"},
      {"VolumeAttachmentSource", "persistentVolumeName inlineVolumeSpec"},
      // A field of v1beta1 that stands elsewhere in v1 is listed in both places.
      {"PodResourceClaim", "name resourceClaimName resourceClaimTemplateName"},
      {"DeviceClass", "apiVersion kind metadata:ObjectMeta spec:DeviceClassSpec"},
      {"DeviceClassSpec", "selectors:DeviceSelector config extendedResourceName"},
      {"DeviceSelector", "cel:CELDeviceSelector"},
      {"CELDeviceSelector", "expression"},
      {"ResourceSlice", "apiVersion kind metadata:ObjectMeta spec:ResourceSliceSpec"},
      {"ResourceSliceSpec",
       "driver pool:ResourcePool devices:Device nodeName allNodes nodeSelector:NodeSelector "
       "perDeviceNodeSelection sharedCounters"},
      {"ResourcePool", "name generation resourceSliceCount"},
      {"Device",
       "name attributes capacity basic:Device taints:Taint consumesCounters allowMultipleAllocations "
       "nodeName "
       "allNodes nodeSelector:NodeSelector bindsToNode bindingConditions bindingFailureConditions "
       "nodeAllocatableResourceMappings"},
      {"ResourceClaim", "apiVersion kind metadata:ObjectMeta spec:ResourceClaimSpec status"},
      {"ResourceClaimTemplate", "apiVersion kind metadata:ObjectMeta spec:ResourceClaimTemplateSpec"},
      {"ResourceClaimTemplateSpec", "spec:ResourceClaimSpec metadata:ObjectMeta"},
      {"ResourceClaimSpec", "devices:DeviceClaim"},
      {"DeviceClaim", "requests:DeviceRequest constraints:DeviceConstraint config"},
      {"DeviceRequest",
       "name exactly:DeviceSubRequest firstAvailable:DeviceSubRequest deviceClassName "
       "selectors:DeviceSelector "
       "allocationMode count adminAccess tolerations:Toleration capacity:CapacityRequirements"},
      {"DeviceSubRequest",
       "name deviceClassName selectors:DeviceSelector allocationMode count adminAccess "
       "tolerations:Toleration "
       "capacity:CapacityRequirements"},
      {"CapacityRequirements", "requests"},
      {"DeviceConstraint", "requests matchAttribute distinctAttribute"},
      {"DeviceTaintRule", "apiVersion kind metadata:ObjectMeta spec:DeviceTaintRuleSpec status"},
      {"DeviceTaintRuleSpec", "deviceSelector:DeviceTaintSelector taint:Taint"},
      {"DeviceTaintSelector", "driver pool device deviceClassName selectors:DeviceSelector"},
  });
  return kTypes;
}

}  // namespace stowage::kube::decode
