#include "api/session/access.h"

namespace stowage {

std::string Session::kubernetes_version() const {
  return api::Access::setup(*this).configuration.release.version.release_name();
}

}  // namespace stowage
