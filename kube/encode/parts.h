#pragma once

#include "kube/json/writer.h"
#include "model/resource_claim.h"
#include "model/storage.h"
#include "model/workload.h"

// Each function adds the members of a manifest beside its `metadata`, to lay over the one that was read.
namespace stowage::kube::encode {

// The object's own, or the one that it is given when it is written.
model::Symbol uid_or_made_up(model::Kind kind, const model::Symbol& ns, const model::Symbol& name,
                             const model::Symbol& uid);
JsonWriter map_json(const model::Labels& labels);
JsonWriter resource_list_json(const model::ResourceList& list);

// workloads.cpp
void add_fields(JsonWriter& json, const model::Workload& workload);
void add_fields(JsonWriter& json, const model::ControllerRevision& revision);

// storage.cpp
void add_fields(JsonWriter& json, const model::PersistentVolumeClaim& claim);
void add_fields(JsonWriter& json, const model::PersistentVolume& volume);
void add_fields(JsonWriter& json, const model::CSIStorageCapacity& capacity);

// devices.cpp
void add_fields(JsonWriter& json, const model::ResourceClaim& claim);
void add_fields(JsonWriter& json, const model::ResourceSlice& slice);
void add_own_metadata(JsonWriter& metadata, model::Labels& annotations, const model::ResourceClaim& claim);
// To a pod's status. `claims` may be null.
void add_claim_status(JsonWriter& status, const model::PodClaimStatus* claims);

}  // namespace stowage::kube::encode
