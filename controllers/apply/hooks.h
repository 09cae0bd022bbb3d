#pragma once

#include <cstdint>
#include <vector>

#include "model/object.h"

namespace stowage::controllers {

// When a hook of Helm or Argo CD runs, in relation to the rest of the manifests. It ends after its turn.
enum class Hook : std::uint8_t { none, before, during, after };

// The turns of an object on install or upgrade: just `none` if it is no hook, or one that stays, and
// none at all if it runs only at another time.
std::vector<Hook> hook_turns(const model::Object& object);

}  // namespace stowage::controllers
