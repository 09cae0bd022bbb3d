#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "kube/input/value.h"
#include "model/workload.h"

// Tells whether two pod templates are the same to the API server, without keeping either.
namespace stowage::kube::decode {

// Where a snapshot keeps the digests of a template whose values it leaves out.
inline constexpr std::string_view kTemplateDigestAnnotation = "stowage.io/template-digest";

// The pod template of a workload or ControllerRevision. Null for another kind.
Value pod_template_of(model::Kind kind, Value object);

// Of the object's template, or those that a snapshot noted for it.
model::TemplateDigests template_digests(model::Kind kind, Value object);

// The text of kTemplateDigestAnnotation for an object that is not yet redacted. Empty if it has no template.
std::string template_digest_annotation(model::Kind kind, Value object);
std::string digests_text(const model::TemplateDigests& digests);

// Of a template as it is written, without defaults. Key order, null or empty fields and quotes around a
// number do not count.
std::uint64_t digest_as_written(Value value);

}  // namespace stowage::kube::decode
