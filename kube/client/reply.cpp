#include "kube/client/reply.h"

#include "kube/input/document.h"

namespace stowage::kube {

std::string Reply::message() const {
  try {
    return std::string(Document::parse_json(body, "reply").root()["message"].string());
  } catch (const InputError&) {
    return {};  // A proxy's page may echo the request's headers, so it is left out.
  }
}

std::string Reply::describe() const {
  if (!error.empty()) return error;
  const std::string words = message();
  return "status " + std::to_string(status) + (words.empty() ? "" : ": " + words);
}

}  // namespace stowage::kube
