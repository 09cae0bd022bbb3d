#include "stowage/cluster.h"

namespace stowage {

std::string_view version() { return STOWAGE_VERSION; }

}  // namespace stowage
