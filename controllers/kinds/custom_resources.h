#pragma once

#include <optional>
#include <vector>

#include "controllers/kinds/translation.h"
#include "kube/decode/reader.h"

namespace stowage::controllers {

struct AppliedResource {
  ParsedResource resource;
  Translation translation;
  std::optional<Translation> before;  // Of its namesake in the state.
};

struct CustomResources {
  std::vector<AppliedResource> applied;
  std::vector<std::shared_ptr<model::Object>>
      state_autoscalers;  // Those that the state's resources stand for.
};

// Does the work of operators: each custom resource in `applied` gives way there to built-in objects, its
// stand-ins, which the built-in controllers handle like any other. No cluster is touched.
CustomResources translate_custom_resources(const KindTable& table, const kube::DecodeOptions& options,
                                           const std::vector<kube::Manifest>& state,
                                           std::vector<kube::Manifest>& applied);

}  // namespace stowage::controllers
