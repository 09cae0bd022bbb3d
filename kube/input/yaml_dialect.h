#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// kubectl reads YAML with go-yaml, which takes a few things that libyaml refuses: `\'` in double quotes, a
// plain scalar that ends with a colon in `[a:]`, and `---#comment`. So the text is rewritten before libyaml
// sees it. Only a parser can tell whether a character is in quotes, so the rewriting leaves marks, and these
// are taken out of each scalar once its style is known. Lines keep their numbers.
namespace stowage::kube {

// How much of an unfinished text can be rewritten without knowing what follows.
std::size_t rewritable_size(std::string_view text);

// Also puts '?' for bytes that are not UTF-8 and for the characters above ASCII that YAML forbids. Files
// saved in a Windows code page have them in comments and descriptions; what placement reads is ASCII.
std::string rewrite_for_libyaml(std::string_view text);

bool has_dialect_marks(std::string_view text);
std::string without_dialect_marks(std::string_view scalar, bool is_double_quoted);

}  // namespace stowage::kube
