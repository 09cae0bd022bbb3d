#pragma once

#include <string>
#include <string_view>

namespace stowage::kube {

// Appends `text` as a JSON string, quotes included, which is also a valid YAML string. Bytes that are not
// UTF-8 become U+FFFD.
void append_json_string(std::string& json, std::string_view text);

}  // namespace stowage::kube
