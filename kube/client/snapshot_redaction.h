#pragma once

#include <string>
#include <vector>

#include "kube/input/value.h"
#include "model/object.h"

namespace stowage::kube {

// Takes out of an object what may be secret and is not needed for placement. Tools copy whole pod specs into
// annotations and custom resources under ever new names, so for those it says what stays, not what goes.
struct SnapshotRedaction {
  std::vector<std::string> kept_annotations;  // Beside those that stowage reads, and short, plain ones.

  // The object as a manifest. If it has a pod template, an annotation holds the digest of the whole of it.
  std::string manifest(model::Kind kind, Value object) const;
};

}  // namespace stowage::kube
