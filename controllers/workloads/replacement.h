#pragma once

#include <memory>

#include "model/object_store.h"
#include "model/pod.h"

namespace stowage::controllers {

// What a pod's controller would make now in its place: from its ReplicaSet's or Job's template, or from the
// revision that a StatefulSet's partition asks for. It has the old pod's name, and is not yet admitted.
// Null if `objects` lacks the controller, or that template.
std::shared_ptr<model::Pod> replacement_for(const model::Pod& old, const model::ObjectStore& objects);

}  // namespace stowage::controllers
