#pragma once

#include <string>
#include <string_view>

namespace stowage::model {

// Text as Go's %q writes it, for messages that hold a name which the API server does not check.
// `text` is valid UTF-8, as all decoded text is. Code points that Unicode has not assigned count as
// printable.
std::string go_quote(std::string_view text);

}  // namespace stowage::model
