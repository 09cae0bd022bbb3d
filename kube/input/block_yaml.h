#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace stowage::kube {

struct TextExtent {
  std::size_t bytes = 0;
  std::uint64_t lines = 0;
};

// The fast form of YamlSplitter, for a list's item in the block style that kubectl prints: printable ASCII,
// without comments, anchors, tags, or flow collections other than `{}` and `[]`.
//
// `text` starts with the item's line and ends with a line break. Appends the item as JSON, each value on the
// line where it was written, and returns how much of the text it took. For any other item, valid or not, it
// returns nothing and leaves `json` as it was.
std::optional<TextExtent> convert_block_item(std::string_view text, std::string& json);

}  // namespace stowage::kube
