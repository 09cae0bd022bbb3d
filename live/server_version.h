#pragma once

#include <string>

#include "kube/client/api_client.h"
#include "kube/client/kubeconfig.h"
#include "model/release.h"

namespace stowage::live {

// Waits for the API server's version. Throws std::runtime_error if it cannot be had.
std::string ask_for_version(kube::Connection connection);

// Asks in the background, and logs a warning if the API server is of another release.
void warn_if_version_differs(kube::ApiClient& client, const model::Release& release);

}  // namespace stowage::live
