#pragma once

#include <string>
#include <string_view>

#include "model/object.h"
#include "model/workload.h"

namespace stowage::kube {

std::string url_escape(std::string_view text);

// "/api/v1/pods", or with a namespace "/api/v1/namespaces/shop/pods".
std::string collection_path(model::Kind kind, std::string_view ns = {});
std::string object_path(model::Kind kind, std::string_view ns, std::string_view name);

// "pods", or with its group "podgroups.scheduling.volcano.sh".
std::string resource_name(model::Kind kind);
// ".scheduling.volcano.sh". Empty for the core group.
std::string group_suffix(model::Kind kind);

// Whether a CustomResourceDefinition or a feature gate adds the kind, so that a cluster may well lack it.
inline bool may_be_absent(model::Kind kind) {
  return model::is_pod_group(kind) || model::is_device_kind(kind);
}

}  // namespace stowage::kube
