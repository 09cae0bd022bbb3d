#pragma once

#include <optional>
#include <vector>

#include "kube/decode/context.h"
#include "model/node.h"
#include "model/pod.h"
#include "model/policy.h"
#include "model/storage.h"
#include "model/workload.h"

namespace stowage::kube::decode {

// metadata.cpp. The first is for whole objects, and decides `context.is_manifest`.
void read_metadata(DecodeContext& context, Value metadata, model::Object& object);
void read_template_metadata(DecodeContext& context, Value metadata, model::Object& object);
// Whether placement reads this annotation. A snapshot keeps these, whatever they hold.
bool is_read_annotation(std::string_view key);

// selectors.cpp
std::optional<model::LabelSelector> read_label_selector(DecodeContext& context, Value value);
model::Requirement read_requirement(DecodeContext& context, Value value, std::string_view key_field);
std::optional<model::NodeSelector> read_node_selector(DecodeContext& context, Value value);
std::shared_ptr<const model::Affinity> read_affinity(DecodeContext& context, Value value);
std::vector<model::TopologySpreadConstraint> read_spread_constraints(DecodeContext& context, Value value);

// node.cpp
void read_object(DecodeContext& context, Value object, model::Node& node);
std::vector<model::Toleration> read_tolerations(DecodeContext& context, Value value);

// pod.cpp
void read_object(DecodeContext& context, Value object, model::Pod& pod);
void read_pod_spec(DecodeContext& context, Value parent, model::Pod& pod);
model::PreemptionPolicy read_preemption_policy(Value value, model::PreemptionPolicy fallback);

// workloads.cpp
void read_object(DecodeContext& context, Value object, model::Workload& workload);
void read_object(DecodeContext& context, Value object, model::Service& service);
void read_object(DecodeContext& context, Value object, model::ControllerRevision& revision);
void read_object(DecodeContext& context, Value object, model::HorizontalPodAutoscaler& autoscaler);

// pod_group.cpp
void read_object(DecodeContext& context, Value object, model::PodGroup& group);

// update_strategy.cpp
std::optional<model::IntOrPercent> read_int_or_percent(Value value);
model::UpdateStrategy read_update_strategy(const DecodeContext& context, model::Kind kind, Value spec);

// policy.cpp
void read_object(DecodeContext& context, Value object, model::Namespace& ns);
void read_object(DecodeContext& context, Value object, model::PodDisruptionBudget& budget);
void read_object(DecodeContext& context, Value object, model::PriorityClass& priority_class);
void read_object(DecodeContext& context, Value object, model::RuntimeClass& runtime_class);
void read_object(DecodeContext& context, Value object, model::LimitRange& range);
void read_object(DecodeContext& context, Value object, model::ResourceQuota& quota);

// storage.cpp
void read_volumes(DecodeContext& context, Value value, model::PodSpec& spec);
model::PersistentVolumeClaim read_claim_template(DecodeContext& context, Value value);
void read_object(DecodeContext& context, Value object, model::PersistentVolumeClaim& claim);
void read_object(DecodeContext& context, Value object, model::PersistentVolume& volume);
void read_object(DecodeContext& context, Value object, model::StorageClass& storage_class);
void read_object(DecodeContext& context, Value object, model::CSINode& node);
void read_object(DecodeContext& context, Value object, model::CSIDriver& driver);
void read_object(DecodeContext& context, Value object, model::CSIStorageCapacity& capacity);
void read_object(DecodeContext& context, Value object, model::VolumeAttachment& attachment);

}  // namespace stowage::kube::decode
