#include "kube/input/pieces.h"

#include <utility>

namespace stowage::kube {

void ListTracker::begin_document() {
  next_ = {};
  open_ = nullptr;
}

// `kubectl get -o yaml >>` makes one document of several lists, so a repeated field starts the next.
void ListTracker::note(std::string_view key, std::string_view value) {
  const auto field = key == "kind" ? &ListType::kind : &ListType::api_version;
  (open_ != nullptr && !(open_->*field) ? *open_ : next_).*field = value;
}

void ListTracker::open() {
  open_ = &lists_.emplace_back(std::exchange(next_, {}));
  open_was_known_ = open_->api_version && open_->kind;
}

void ListTracker::open_array() {
  begin_document();
  open_was_known_ = true;
}

}  // namespace stowage::kube
