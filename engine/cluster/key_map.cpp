#include "engine/cluster/key_map.h"

#include <xxhash.h>

namespace stowage::engine {

std::size_t KeyHash::operator()(std::string_view key) const { return XXH3_64bits(key.data(), key.size()); }

}  // namespace stowage::engine
