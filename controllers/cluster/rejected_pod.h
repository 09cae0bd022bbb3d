#pragma once

#include <string>

#include "model/pod.h"

namespace stowage::controllers {

// A pod that the API server would not create, and so is in no cluster.
struct RejectedPod {
  model::PodRef pod;
  std::string message;
  bool over_quota = false;  // It passed admission, and only a ResourceQuota refuses it.
};

}  // namespace stowage::controllers
