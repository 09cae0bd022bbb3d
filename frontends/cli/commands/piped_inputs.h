#pragma once

#include <list>
#include <string>

#include "stowage/objects.h"

namespace stowage::cli {

// Holds the bytes of inputs that can be read only once, such as standard input or `<(helm template)`.
class PipedInputs {
 public:
  // If the input is such a one, reads it whole and points it at the bytes, which last as long as this does.
  // Returns false if it was read and is empty.
  bool make_rereadable(Input& input);

 private:
  std::list<std::string> contents_;
};

}  // namespace stowage::cli
