#pragma once

#include <cstdint>
#include <deque>
#include <limits>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "kube/input/value.h"
#include "stowage/objects.h"

namespace stowage::api {

// The fields of a question or a call that came as JSON. Everything here throws kube::InputError.
class Request {
 public:
  explicit Request(kube::Value object);

  kube::Value operator[](std::string_view field);
  [[noreturn]] void fail(std::string_view field, std::string problem) const {
    object_.fail_at(field, std::move(problem));
  }

  std::string text(std::string_view field) { return std::string((*this)[field].string()); }
  std::string required_text(std::string_view field);
  // A list, or one text for a list of one.
  std::vector<std::string> texts(std::string_view field);
  bool flag(std::string_view field) { return (*this)[field].boolean(); }
  std::optional<std::int64_t> count(std::string_view field,
                                    std::int64_t most = std::numeric_limits<std::int64_t>::max());
  // Its position among the choices, or that of the first if it is absent.
  std::size_t choice(std::string_view field, const std::vector<std::string_view>& choices);

  // From JSON or YAML as text, a manifest, {"path": ...}, {"base64": ...}, or a list of those. Their bytes
  // last as long as this does.
  std::vector<Input> inputs(kube::Value value, std::string_view name);
  // Those of `state`, and of `apply` with its `namespace`, `selector` and `recursive`.
  std::vector<Input> inputs_to_load(bool has_selector = true);

  // A field that nobody asked for is a mistake, which must not pass for a default.
  void refuse_unread_fields() const;

 private:
  kube::Value object_;
  std::set<std::string, std::less<>> read_;
  std::deque<std::string> bytes_;
};

}  // namespace stowage::api
