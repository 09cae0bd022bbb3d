#pragma once

#include <memory>
#include <vector>

#include "model/devices.h"
#include "model/object_store.h"

namespace stowage::controllers {

using SliceRef = std::shared_ptr<const model::ResourceSlice>;

// The slices that the node's own drivers have published.
std::vector<SliceRef> slices_of_node(const model::Symbol& node, const model::ObjectStore& objects);

// What the same driver would publish on a copy of the slice's node: the same devices, in a pool of their own.
SliceRef slice_for_copy(const model::ResourceSlice& slice, const model::Symbol& new_node);

}  // namespace stowage::controllers
