#include "kube/client/server_version.h"

#include "kube/input/document.h"
#include "kube/input/error.h"

namespace stowage::kube {

ServerVersion server_version_in(const Reply& reply) {
  if (!reply.ok()) return {.error = reply.describe()};
  try {
    const Document document = Document::parse_json(reply.body, "/version");
    return {.version = std::string(document.root().required("gitVersion").string())};
  } catch (const InputError& error) {
    return {.error = error.what()};
  }
}

}  // namespace stowage::kube
