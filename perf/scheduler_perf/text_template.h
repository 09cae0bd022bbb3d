#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace stowage::perf {

// A Go text template over `.Index` and `.Count`.
//
// It has integers, strings, booleans, parentheses, pipes, comments, trim markers, `if` with `else if` and
// `else`, and the functions div, mod, eq, ne, lt, le, gt, ge, and, or, not and printf. Anything else is
// refused. Both functions throw kube::InputError, which names `file` and the line.
class TextTemplate {
 public:
  TextTemplate(std::string_view text, std::string file);

  std::string expand(std::int64_t index, std::int64_t count) const;
  // If not, every index gives the same text.
  bool reads_index() const;

 private:
  struct Program;
  std::shared_ptr<const Program> program_;
};

}  // namespace stowage::perf
