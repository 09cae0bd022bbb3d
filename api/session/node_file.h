#pragma once

#include <string>
#include <vector>

#include "api/session/call.h"

namespace stowage::api {

// An input that holds nodes to copy, loaded into a cluster of its own.
class NodeFile {
 public:
  explicit NodeFile(const Input& input) : batch_(owner_.load(input)), call_(owner_, Intent::question) {}

  engine::Cluster& cluster() const { return call_.cluster(); }
  const std::vector<std::string>& warnings() const { return batch_.warnings(); }

 private:
  Cluster owner_;
  Batch batch_;
  Call call_;
};

}  // namespace stowage::api
