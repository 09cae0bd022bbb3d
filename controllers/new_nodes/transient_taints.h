#pragma once

#include "model/node.h"

namespace stowage::controllers {

// Whether a taint tells of one node's present state (it is starting, ailing or on its way out), and so is
// not one that a new node like it would keep.
bool is_transient(const model::Taint& taint);

}  // namespace stowage::controllers
