#pragma once

#include "controllers/cluster/reserve_log.h"

namespace stowage::api {

using controllers::ReserveLog;

// How a ReserveLog calls the host's Plugin::unreserve.
void call_unreserve(const controllers::Reserve& reserve) noexcept;

}  // namespace stowage::api
