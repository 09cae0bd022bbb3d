#pragma once

#include <functional>

#include "stowage/cluster.h"

namespace stowage::api {

// Runs `work` on a view of a cluster or of a transaction, and undoes what it changes.
void in_scratch(const Session& session, const std::function<void(Session&)>& work);

}  // namespace stowage::api
