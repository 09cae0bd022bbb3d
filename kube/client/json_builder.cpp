#include "kube/client/json_builder.h"

#include <algorithm>

namespace stowage::kube {

void JsonBuilder::begin_member(std::string_view key) {
  if (!members_.empty()) members_ += ',';
  append_json_string(members_, key);
  members_ += ':';
}

JsonBuilder& JsonBuilder::add(std::string_view key, std::string_view text) {
  begin_member(key);
  append_json_string(members_, text);
  return *this;
}

JsonBuilder& JsonBuilder::add(std::string_view key, const std::vector<std::string>& texts) {
  begin_member(key);
  members_ += '[';
  for (const std::string& text : texts) {
    if (&text != texts.data()) members_ += ',';
    append_json_string(members_, text);
  }
  members_ += ']';
  return *this;
}

JsonBuilder& JsonBuilder::add_json(std::string_view key, std::string_view json) {
  begin_member(key);
  members_ += json;
  return *this;
}

JsonBuilder& JsonBuilder::add_all(Value object, std::initializer_list<std::string_view> except) {
  for (const auto [key, value] : object.members()) {
    if (std::ranges::find(except, key) != except.end()) continue;
    begin_member(key);
    value.append_json(members_);
  }
  return *this;
}

std::string JsonBuilder::str() const {
  std::string json;
  json.reserve(members_.size() + 2);
  return std::move(json.append(1, '{').append(members_).append(1, '}'));
}

}  // namespace stowage::kube
