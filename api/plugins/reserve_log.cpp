#include "api/plugins/reserve_log.h"

#include "api/session/access.h"

namespace stowage::api {

void call_unreserve(const controllers::Reserve& reserve) noexcept {
  try {
    reserve.plugin->unreserve(Access::view(reserve.pod), reserve.node.view());
  } catch (...) {  // There is no pod left to fail, and the undoing must go on.
  }
}

}  // namespace stowage::api
