#include "controllers/kinds/data.h"

#include <absl/container/flat_hash_map.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kube/json/escape.h"

namespace stowage::controllers {
namespace {

Data merge_maps(Data::Map merged, const Data::Map& patch) {
  absl::flat_hash_map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < merged.size(); ++i) positions.emplace(merged[i].first, i);
  for (const auto& [key, value] : patch) {
    if (const auto known = positions.find(key); known != positions.end()) {
      merged[known->second].second = merge(merged[known->second].second, value);
    } else {
      merged.emplace_back(key, value);
    }
  }
  return Data(std::move(merged));
}

Data merge_lists(Data::List merged, const Data::List& patch) {
  const auto name_of = [](const Data& item) { return item.is_map() ? item["name"].text() : ""; };
  absl::flat_hash_map<std::string, std::size_t> positions;
  for (std::size_t i = 0; i < merged.size(); ++i) positions.emplace(name_of(merged[i]), i);
  positions.erase("");
  for (const Data& item : patch) {
    if (const auto known = positions.find(name_of(item)); known != positions.end()) {
      merged[known->second] = merge(merged[known->second], item);
    } else {
      merged.push_back(item);
    }
  }
  return Data(std::move(merged));
}

}  // namespace

Data::Data(List items) {
  std::erase_if(items, [](const Data& item) { return item.is_null(); });
  value_ = std::make_shared<const List>(std::move(items));
}

Data::Data(Map members) {
  std::erase_if(members, [](const auto& member) { return member.second.is_null(); });
  value_ = std::make_shared<const Map>(std::move(members));
}

Data::Data(kube::Value parsed) {
  if (parsed.is_object()) {
    Map members;
    for (const auto& [key, value] : parsed.distinct_members()) members.emplace_back(key, Data(value));
    *this = Data(std::move(members));
  } else if (parsed.is_array()) {
    List items;
    for (const kube::Value item : parsed.items()) items.emplace_back(item);
    *this = Data(std::move(items));
  } else if (parsed.is_string()) {
    value_ = std::string(parsed.string());
  } else if (parsed.is_number()) {
    value_ = parsed.number();
  } else if (parsed.is_bool()) {
    value_ = parsed.boolean();
  }
}

bool Data::is_true() const {
  if (const bool* truth = std::get_if<bool>(&value_)) return *truth;
  if (const double* amount = std::get_if<double>(&value_)) return *amount != 0;
  return is_map() || (is_list() ? !items().empty() : !text().empty());
}

double Data::number() const {
  if (const double* amount = std::get_if<double>(&value_)) return *amount;
  double parsed = 0;
  if (is_null() || (absl::SimpleAtod(text(), &parsed) && std::isfinite(parsed))) return parsed;
  fail_as("a number");
}

std::string Data::text() const {
  if (const std::string* held = std::get_if<std::string>(&value_)) return *held;
  if (is_list() || is_map()) fail_as("a number or text");
  return is_null() ? "" : json();
}

const Data::List& Data::items() const {
  static const List kNone;
  if (is_null()) return kNone;
  if (!is_list()) fail_as("a list");
  return *std::get<std::shared_ptr<const List>>(value_);
}

const Data::Map& Data::members() const {
  static const Map kNone;
  if (is_null()) return kNone;
  if (!is_map()) fail_as("a map");
  return *std::get<std::shared_ptr<const Map>>(value_);
}

Data Data::operator[](std::string_view key) const {
  if (!is_null() && !is_map()) fail_as("a map with the field " + kube::quote(key));
  for (const auto& [name, value] : members()) {
    if (name == key) return value;
  }
  return {};
}

std::string Data::json() const {
  std::string text;
  append_json(text);
  return text;
}

void Data::append_json(std::string& json) const {
  if (is_map()) {
    json += '{';
    for (const auto& [key, value] : members()) {
      if (json.back() != '{') json += ',';
      kube::append_json_string(json, key);
      value.append_json(json += ':');
    }
    json += '}';
  } else if (is_list()) {
    json += '[';
    for (const Data& item : items()) item.append_json(json.back() == '[' ? json : json += ',');
    json += ']';
  } else if (const std::string* held = std::get_if<std::string>(&value_)) {
    kube::append_json_string(json, *held);
  } else if (const double* amount = std::get_if<double>(&value_)) {
    json += fmt::to_string(*amount);
  } else {
    json += is_null() ? "null" : is_true() ? "true" : "false";
  }
}

bool Data::operator==(const Data& other) const {
  if (is_list() && other.is_list()) return items() == other.items();
  if (!is_map() || !other.is_map()) return value_ == other.value_;
  const auto sorted = [](Map members) {
    std::ranges::sort(members, {}, &Map::value_type::first);
    return members;
  };
  return sorted(members()) == sorted(other.members());
}

void Data::fail_as(std::string_view wanted) const {
  throw ShapeError(fmt::format("{} stands where {} belongs",
                               is_list()  ? "a list"
                               : is_map() ? "a map"
                                          : kube::quote(text()),
                               wanted));
}

Data merge(const Data& base, const Data& patch) {
  if (base.is_map() && patch.is_map()) return merge_maps(base.members(), patch.members());
  if (base.is_list() && patch.is_list()) return merge_lists(base.items(), patch.items());
  return patch.is_null() ? base : patch;
}

Data merge_all(const Data& layers) {
  if (!layers.is_list()) return layers;
  Data merged;
  for (const Data& layer : layers.items()) merged = merge(merged, layer);
  return merged;
}

}  // namespace stowage::controllers
