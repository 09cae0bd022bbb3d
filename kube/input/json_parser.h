#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "kube/input/value.h"

namespace stowage::kube {

// Parses one text after another with the same memory. Each result lasts until the next call, and needs
// the text and the file's name as long. kJsonPadding bytes after the text must be readable.
class JsonParser {
 public:
  JsonParser();
  ~JsonParser();
  JsonParser(const JsonParser&) = delete;
  JsonParser& operator=(const JsonParser&) = delete;

  Value parse_strictly(std::string_view text, std::string_view file, std::uint64_t first_line);
  // Also takes what kubectl would: text that is not UTF-8, and YAML's freedoms such as a trailing comma.
  Value parse(std::string_view text, std::string_view file, std::uint64_t first_line);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace stowage::kube
