#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cel/value.h"

namespace re2 {
class RE2;
}

namespace stowage::cel {

// A regular expression. Go's dialect is RE2's; where the two part, this throws NotModelled.
class Pattern {
 public:
  explicit Pattern(const std::string& text);
  ~Pattern();

  // Go's words for why it does not parse.
  std::optional<std::string> fault() const;
  // Whether it matches anywhere, or its fault as an error.
  Value matches(const std::string& text, Budget& budget) const;

 private:
  std::unique_ptr<const re2::RE2> compiled_;
};

}  // namespace stowage::cel
