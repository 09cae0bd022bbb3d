#pragma once

#include <stdexcept>
#include <string>

#include "stowage/export.h"

namespace stowage {

// A call that was refused. It has changed nothing. A pod that fits nowhere is a result, not an error.
class STOWAGE_EXPORT Error : public std::runtime_error {
 public:
  enum class Code {
    invalid_input = 1,  // The text names the file, the line, the object and the field.
    not_found,          // The cluster has no such pod or node.
    rejected,           // The API server would refuse the pod.
    conflict,           // The pod, the transaction or the savepoint is not in a state that allows the call.
    unanswerable,       // The pod is skipped or unknown, or a plugin or an extender failed.
  };

  Error(Code code, const std::string& text) : std::runtime_error(text), code_(code) {}
  Code code() const noexcept { return code_; }

 private:
  Code code_;
};

}  // namespace stowage
