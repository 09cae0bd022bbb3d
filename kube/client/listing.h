#pragma once

#include <functional>
#include <string>

#include "kube/client/api_client.h"
#include "kube/input/value.h"
#include "kube/json/writer.h"
#include "model/object.h"

namespace stowage::kube {

struct ListResult {
  std::string resource_version;
  std::string error;  // Empty if the list is whole.
  int status = 0;
  std::chrono::seconds retry_after{0};
};

struct Listing {
  model::Kind kind{};
  std::string path = {};  // If it is not collection_path(kind).
  bool compressed = false;
  // Called before the first item, and again if the list starts over because its next page has expired.
  std::function<void()> on_start;
  std::function<void(Value item)> on_item;
  std::function<void(const ListResult&)> on_end;
};

// Lists every object of a kind, a page at a time. The list is at least as new as this call.
void list(ApiClient& client, Listing listing);

// An object as a manifest: with the kind that the items of a list lack, and without its managedFields.
std::string manifest_of(model::Kind kind, Value object);

}  // namespace stowage::kube
