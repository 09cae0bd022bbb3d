#include "kube/client/reply.h"

#include "kube/input/document.h"

namespace stowage::kube {

std::string Reply::describe() const {
  if (!error.empty()) return error;
  std::string text = "status " + std::to_string(status);
  try {
    const Document document = Document::parse_json(body, "reply");
    const std::string_view message = document.root()["message"].string();
    if (!message.empty()) text.append(": ").append(message);
  } catch (const InputError&) {
    // Not the API server's own answer. A proxy's page may echo the request's headers, so it is left out.
  }
  return text;
}

}  // namespace stowage::kube
