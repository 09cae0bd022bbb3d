#include "controllers/kinds/kind_table.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fnmatch.h>

#include <algorithm>
#include <stdexcept>

#include "controllers/kinds/pod_signs.h"
#include "kube/config/fields.h"
#include "kube/decode/context.h"
#include "kube/input/document.h"
#include "model/names.h"

namespace stowage::controllers {
namespace {

using Row = KindTable::Row;

// The build writes kinds.yaml into this header as a string literal.
constexpr std::string_view kBuiltInKinds =
#include <built_in_kinds.inc>
    ;

// A value that may be one item or a list of them.
std::vector<kube::Value> one_or_more(kube::Value value) {
  if (!value.is_array()) return value ? std::vector{value} : std::vector<kube::Value>();
  std::vector<kube::Value> items;
  for (const kube::Value item : value.items()) items.push_back(item);
  return items;
}

std::vector<std::string> read_patterns(kube::Value value) {
  std::vector<std::string> patterns;
  for (const kube::Value item : one_or_more(value)) {
    if (item.string().find('/') != std::string_view::npos)
      item.fail("has no version: write the part before the /");
    patterns.emplace_back(item.string());
  }
  return patterns;
}

void check_pod_set(kube::Value set) {
  kube::allow_fields(set, {"$for", "$let", "$if", "name", "like", "replicas", "labels", "template",
                           "templateOf", "spec", "onChange", "podSet"});
  if (!set["templateOf"]) set.required("template");
  const auto is_literal = [](kube::Value value) {
    return value.is_string() && !value.string().starts_with("$(");
  };
  if (is_literal(set["like"])) kube::decode::read_choice(set["like"], kStandInKinds);
  if (is_literal(set["onChange"])) kube::decode::read_choice(set["onChange"], kOnChangeNames);
  for (const std::string_view field : {"replicas", "template"}) {
    if (is_literal(set[field]))
      set[field].fail("is plain text; write a path as $(" + std::string(set[field].string()) + ")");
  }
}

Row read_row(kube::Value row) {
  kube::allow_fields(
      row, {"group", "kind", "$let", "suspended", "unknown", "labels", "owners", "pods", "objects"});
  for (const kube::Value set : one_or_more(row["pods"])) check_pod_set(set);
  Row result{read_patterns(row.required("group")), read_patterns(row.required("kind"))};
  result.makes_objects = !row["objects"].is_null();
  if (row["pods"] || row["objects"] || row["unknown"]) {
    result.body =
        compile_structure(row, {"resource", "apiVersion", "kind", "metadata", "spec", "namespace", "name"});
  }
  return result;
}

void read_rows(std::string_view yaml, const std::string& file, std::vector<Row>& rows) {
  const std::vector<kube::Document> documents = kube::Document::parse_all(yaml, file);
  if (documents.empty()) throw kube::InputError({file}, "is empty; it should hold a list under `kinds`");
  for (const kube::Document& document : documents) {
    kube::allow_fields(document.root(), {"kinds"});
    for (const kube::Value row : document.root().required("kinds").items()) rows.push_back(read_row(row));
  }
}

// Read on first use, since most inputs have no custom resource.
const std::vector<Row>& built_in_rows() {
  static const std::vector<Row> kRows = [] {
    std::vector<Row> rows;
    read_rows(kBuiltInKinds, "the built-in table of kinds", rows);
    return rows;
  }();
  return kRows;
}

const Row* last_match(const std::vector<Row>& rows, const std::string& group, const std::string& kind) {
  const auto any_matches = [](const std::vector<std::string>& patterns, const std::string& text) {
    return std::ranges::any_of(patterns, [&](const std::string& pattern) {
      return fnmatch(pattern.c_str(), text.c_str(), FNM_CASEFOLD) == 0;
    });
  };
  const auto found = std::find_if(rows.rbegin(), rows.rend(), [&](const Row& row) {
    return any_matches(row.kinds, kind) && any_matches(row.groups, group);
  });
  return found != rows.rend() ? &*found : nullptr;
}

}  // namespace

std::vector<Data> row_variables(const Data& resource, const std::string& ns, const std::string& name) {
  return {
      resource,  resource["apiVersion"], resource["kind"], resource["metadata"], resource["spec"], Data(ns),
      Data(name)};
}

void KindTable::extend(std::string_view yaml, const std::string& file) { read_rows(yaml, file, own_rows_); }

void KindTable::ignore(const std::string& kinds) {
  for (const absl::string_view part : absl::StrSplit(kinds, ',')) {
    const std::string kind(absl::StripAsciiWhitespace(part));
    const std::size_t dot = kind.find('.');
    if (kind.empty() || dot == 0 || kind.find_first_of("/ ") != std::string::npos) {
      throw std::invalid_argument(kube::quote(kind) +
                                  " is not a kind to ignore; write Workflow or Workflow.argoproj.io");
    }
    ignored_.push_back(
        {.groups = {dot == std::string::npos ? "*" : kind.substr(dot + 1)}, .kinds = {kind.substr(0, dot)}});
  }
}

const Row* KindTable::find(std::string_view api_version, std::string_view kind) const {
  const std::string group(model::api_group(api_version));
  const std::string name(kind);
  const Row* row = last_match(ignored_, group, name);
  if (row == nullptr) row = last_match(own_rows_, group, name);
  return row != nullptr ? row : last_match(built_in_rows(), group, name);
}

bool KindTable::needs(kube::Value object, bool is_applied) const {
  const std::string_view api_version = object["apiVersion"].string();
  if (api_version == "v1")
    return false;  // The core group's other kinds are data, such as ConfigMaps and Events.
  const Row* row = find(api_version, object["kind"].string());
  return row != nullptr ? row->body != nullptr : is_applied && find_sign_of_pods(object);
}

}  // namespace stowage::controllers
