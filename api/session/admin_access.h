#pragma once

#include "api/session/loading.h"

namespace stowage::api {

// Throws kube::InputError for a new claim or template that asks for admin access to devices in a namespace
// which does not allow it, as the API server would refuse it.
void check_admin_access(const engine::Cluster& cluster, const Manifests& manifests);

}  // namespace stowage::api
