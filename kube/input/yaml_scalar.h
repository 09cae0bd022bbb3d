#pragma once

#include <string>
#include <string_view>

namespace stowage::kube {

// Appends the JSON for an unquoted YAML 1.1 scalar, typed as kubectl types it: `no` is false, `010` is 8,
// and dates and `1:30` stay text.
void append_plain_scalar(std::string& json, std::string_view text);

}  // namespace stowage::kube
