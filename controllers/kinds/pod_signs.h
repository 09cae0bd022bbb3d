#pragma once

#include "kube/input/value.h"

namespace stowage::controllers {

// The first field of a resource that holds containers, a pod template or resource requests. Null if none
// does.
kube::Value find_sign_of_pods(kube::Value resource);

}  // namespace stowage::controllers
