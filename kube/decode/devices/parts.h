#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "kube/decode/context.h"
#include "model/pod.h"
#include "model/resource_claim.h"

// The objects of resource.k8s.io. Its versions differ only in where some fields stand.
namespace stowage::kube::decode {

// slices.cpp
void read_object(DecodeContext& context, Value object, model::DeviceClass& device_class);
void read_object(DecodeContext& context, Value object, model::ResourceSlice& slice);
void read_object(DecodeContext& context, Value object, model::DeviceTaintRule& rule);

// claims.cpp
void read_object(DecodeContext& context, Value object, model::ResourceClaim& claim);
void read_object(DecodeContext& context, Value object, model::ResourceClaimTemplate& claim_template);
std::vector<model::PodResourceClaim> read_pod_resource_claims(DecodeContext& context, Value list);
// From a pod's whole `status`.
std::shared_ptr<const model::PodClaimStatus> read_pod_claim_status(DecodeContext& context, Value status);

// fields.cpp: what those two files share.

struct DeviceGate {
  bool is_on;
  const char* name;
};
// The field, unless the API server would drop it because its gate is off. An object that has been stored
// keeps it, and `needs_gate` is then set.
Value read_gated(DecodeContext& context, Value field, DeviceGate gate, const char*& needs_gate);

// Whether the object is a manifest of a version that has `exactly` and lacks `basic`.
bool is_current_device_manifest(const DecodeContext& context);
// The list, which in a manifest may have only so many items.
Value with_at_most(const DecodeContext& context, std::size_t most, Value list);
// Refuses a manifest in which two items of the list have the same `name`.
void require_distinct_names(const DecodeContext& context, Value list);
std::vector<model::Symbol> read_device_selectors(DecodeContext& context, Value list);
// The domain and id of an attribute's or a capacity's name. The domain is empty if it has none.
std::pair<model::Symbol, model::Symbol> split_attribute_name(DecodeContext& context, std::string_view name,
                                                             Value where);
// A selector of a single node's name becomes that name.
model::NodeSelection read_node_selection(DecodeContext& context, Value selector);

}  // namespace stowage::kube::decode
