#pragma once

#include <string>
#include <string_view>

#include "kube/client/api_client.h"

namespace stowage::kube {

// The API server's answer to GET /version.
struct ServerVersion {
  std::string version;  // Its `gitVersion`, such as v1.33.4-eks-a1b2c3. Empty if there is an error.
  std::string error;
};

inline Request server_version_request() { return {.url = "/version"}; }
ServerVersion server_version_in(const Reply& reply);

}  // namespace stowage::kube
