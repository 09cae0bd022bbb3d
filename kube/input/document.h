#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kube/input/value.h"

namespace stowage::kube {

// One JSON or YAML document, held whole. It keeps its own copy of the text. For Kubernetes objects in
// any number, use Reader. Everything here throws InputError, which names `file`.
class Document {
 public:
  // JSON or YAML, in any encoding that Reader takes. Empty input is null; a second document is an error.
  static Document parse(std::string_view bytes, std::string file);
  // Every document of a stream but the empty ones.
  static std::vector<Document> parse_all(std::string_view bytes, const std::string& file);
  // Strict JSON of up to 4 GiB, for what a server sent.
  static Document parse_json(std::string_view text, std::string file);

  Document(Document&&) noexcept;
  Document& operator=(Document&&) noexcept;
  ~Document();

  // Values stay valid when the Document moves.
  Value root() const;

 private:
  struct State;
  Document(std::string_view json, std::string file);
  std::unique_ptr<State> state_;
};

// The text of a small file, such as a configuration, as UTF-8. "-" is standard input.
std::string read_file(const std::string& path);

}  // namespace stowage::kube
