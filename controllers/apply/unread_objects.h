#pragma once

#include <string>
#include <vector>

#include "kube/decode/reader.h"
#include "model/object_store.h"
#include "stowage/placement.h"

// ConfigMaps, Secrets and ServiceAccounts. Quotas count them, but no state is asked to list them, so nothing
// tells whether one that is applied is new.
namespace stowage::controllers {

struct UnreadObject {
  std::string ns;
  std::string kind;
  std::string name;
  auto operator<=>(const UnreadObject&) const = default;
};

bool is_unread_object(kube::Value object);

// Takes them out of the manifests' `custom`. They come sorted, each once.
std::vector<UnreadObject> take_unread_objects(std::vector<kube::Manifest>& manifests);

// Adds a row where they pass a quota even if all that it counts are among them, and a warning where they may.
void check_unread_objects(const std::vector<UnreadObject>& applied, const model::ObjectStore& objects,
                          std::vector<WorkloadResult>& rows, std::vector<std::string>& warnings);

}  // namespace stowage::controllers
