#include "kube/client/server_version.h"

#include "kube/decode/decoder.h"
#include "kube/input/document.h"
#include "kube/input/error.h"
#include "kube/json/writer.h"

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

std::string with_server_version(std::string_view manifest, std::string_view version) {
  const Document document = Document::parse_json(manifest, "a namespace");
  const Value metadata = document.root()["metadata"];
  JsonWriter annotations;
  annotations.add_all(metadata["annotations"], {kServerVersionAnnotation})
      .add(kServerVersionAnnotation, version);
  return JsonWriter()
      .add_all(document.root(), {"metadata"})
      .add("metadata", JsonWriter().add_all(metadata, {"annotations"}).add("annotations", annotations))
      .str();
}

}  // namespace stowage::kube
