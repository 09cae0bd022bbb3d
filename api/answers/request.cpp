#include "api/answers/request.h"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include <algorithm>

namespace stowage::api {

Request::Request(kube::Value object) : object_(object) {
  if (!object.is_object()) object.fail("must be a JSON object");
}

kube::Value Request::operator[](std::string_view field) {
  read_.emplace(field);
  return object_[field];
}

std::string Request::required_text(std::string_view field) {
  std::string given = text(field);
  if (given.empty()) fail(field, "is required");
  return given;
}

std::vector<std::string> Request::texts(std::string_view field) {
  const kube::Value value = (*this)[field];
  if (value.is_string()) return {std::string(value.string())};
  std::vector<std::string> list;
  for (const kube::Value item : value.items()) list.emplace_back(item.string());
  return list;
}

std::optional<std::int64_t> Request::count(std::string_view field, std::int64_t most) {
  const kube::Value value = (*this)[field];
  if (!value) return std::nullopt;
  if (value.integer() < 0 || value.integer() > most) fail(field, fmt::format("must be from 0 to {}", most));
  return value.integer();
}

std::size_t Request::choice(std::string_view field, const std::vector<std::string_view>& choices) {
  const std::string given = text(field);
  const auto found = given.empty() ? choices.begin() : std::ranges::find(choices, given);
  if (found == choices.end())
    fail(field, fmt::format("takes one of {}, not {}", fmt::join(choices, ", "), kube::quote(given)));
  return found - choices.begin();
}

std::vector<Input> Request::inputs(kube::Value value, std::string_view name) {
  std::vector<Input> list;
  std::string* stream = nullptr;  // Manifests that follow each other make one input, with a line for each.
  const auto add_bytes = [&](std::string_view bytes) {
    list.push_back({.path = std::string(name), .bytes = bytes});
  };
  const auto add = [&](kube::Value item) {
    const bool is_named = item.is_object() && item.size() == 1 && (item["path"] || item["base64"]);
    if (item.is_object() && !is_named) {
      if (stream == nullptr) {
        stream = &bytes_.emplace_back();
        add_bytes({});
      }
      item.append_json(*stream);
      list.back().bytes = *stream += '\n';
      return;
    }
    stream = nullptr;
    if (!is_named) return add_bytes(item.string());
    if (item["path"]) {
      if (item["path"].string() == "-") item.fail_at("path", "cannot be standard input");
      return list.push_back(Input::from_path(std::string(item["path"].string())));
    }
    const std::string_view encoded = item["base64"].string();
    if (!absl::Base64Unescape({encoded.data(), encoded.size()}, &bytes_.emplace_back()))
      item.fail_at("base64", "is not base64");
    add_bytes(bytes_.back());
  };
  if (value.is_array()) {
    for (const kube::Value item : value.items()) add(item);
  } else if (value) {
    add(value);
  }
  return list;
}

std::vector<Input> Request::inputs_to_load(bool has_selector) {
  std::vector<Input> all = inputs((*this)["state"], "state");
  const std::string ns = text("namespace");
  const std::string selector = has_selector ? text("selector") : "";
  for (Input& input : inputs((*this)["apply"], "apply")) {
    input.role = Input::Role::apply;
    input.selector = selector;
    if (!ns.empty()) input.default_namespace = ns;
    all.push_back(std::move(input));
  }
  const bool recursive = flag("recursive");
  for (Input& input : all) input.recursive = recursive;
  return all;
}

void Request::refuse_unread_fields() const {
  for (const auto [field, value] : object_.members()) {
    if (!read_.contains(field))
      fail(field, fmt::format("is not a field here; these are: {}", fmt::join(read_, ", ")));
  }
}

}  // namespace stowage::api
