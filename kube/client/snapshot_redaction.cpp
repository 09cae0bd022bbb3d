#include "kube/client/snapshot_redaction.h"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <string_view>
#include <utility>

#include "kube/decode/parts.h"
#include "kube/decode/template_digest.h"
#include "kube/json/writer.h"
#include "model/workload.h"

namespace stowage::kube {
namespace {

// Room for a flag, a number, a name or a time. No JSON, YAML, command line, NAME=value or URL with a user
// passes.
bool is_short_and_plain(std::string_view text) {
  constexpr std::size_t kLongestPlainValue = 63;
  return text.size() <= kLongestPlainValue && std::ranges::all_of(text, [](char each) {
           return absl::ascii_isalnum(each) ||
                  std::string_view("-_.:/,").find(each) != std::string_view::npos;
         });
}

// The free text in built-in kinds that only the container itself has a use for.
bool is_private_field(std::string_view parent, std::string_view key) {
  return ((parent == "env" || parent == "httpHeaders") && key == "value") ||
         (parent == "terminated" && key == "message") || (parent == "metadata" && key == "managedFields");
}

// Such as `env`, `envVars` or `extraEnv`, whose shape in a custom resource is not known.
bool names_an_environment(std::string_view key) {
  return key.starts_with("env") || key.find("Env") != std::string_view::npos;
}

class RedactingWriter {
 public:
  RedactingWriter(const SnapshotRedaction& redaction, model::Kind kind)
      : redaction_(redaction), kind_(kind) {}

  std::string write(Value object) {
    out_.add("apiVersion", model::info(kind_).api_version).add("kind", model::info(kind_).name);
    write_own_metadata(object);
    is_custom_ = model::is_pod_group(kind_);
    write_members(object, {}, {"apiVersion", "kind", "metadata"});
    return out_.str();
  }

 private:
  void write_own_metadata(Value object) {
    const Value annotations = object["metadata"]["annotations"];
    const std::string digest = decode::template_digest_annotation(kind_, object);
    out_.key("metadata").open_map();
    write_members(object["metadata"], "metadata", {"annotations"});
    if (annotations || !digest.empty()) {
      out_.key("annotations").open_map();
      write_members(annotations, "annotations", {decode::kTemplateDigestAnnotation});
      out_.add_unless_empty(decode::kTemplateDigestAnnotation, digest).close();
    }
    out_.close();
  }

  void write_members(Value object, std::string_view name,
                     std::initializer_list<std::string_view> except = {}) {
    for (const auto [key, member] : object.members()) {
      if (std::ranges::find(except, key) != except.end() || !keeps_member(name, key, member)) continue;
      out_.key(key);
      // What a claim or class tells a device's driver has no schema, like a custom resource.
      const bool was_custom =
          std::exchange(is_custom_, is_custom_ || (name == "opaque" && key == "parameters"));
      write_value(member, key);
      is_custom_ = was_custom;
    }
  }

  // The items of a list go by the name of the list.
  void write_value(Value value, std::string_view name) {
    if (value.is_object()) {
      out_.open_map();
      write_members(value, name);
      out_.close();
    } else if (value.is_array()) {
      out_.open_list();
      for (const Value item : value.items()) {
        if (keeps_value(item)) write_value(item, name);
      }
      out_.close();
    } else {
      out_.value(value);
    }
  }

  bool keeps_member(std::string_view parent, std::string_view key, Value value) const {
    if (parent == "annotations" || parent.ends_with("Annotations")) {
      return decode::is_read_annotation(key) || std::ranges::count(redaction_.kept_annotations, key) > 0 ||
             (value.is_string() && is_short_and_plain(value.string()));
    }
    return !is_private_field(parent, key) && !(is_custom_ && names_an_environment(key)) && keeps_value(value);
  }

  // Of the text in a custom resource, placement reads only names and label keys.
  bool keeps_value(Value value) const {
    if (!is_custom_ || !value.is_string()) return !value.is_null();
    const std::string_view text = value.string();
    return is_short_and_plain(text) || model::is_qualified_name(text);
  }

  const SnapshotRedaction& redaction_;
  model::Kind kind_;
  bool is_custom_ = false;  // Past the metadata of a custom resource.
  JsonWriter out_;
};

}  // namespace

std::string SnapshotRedaction::manifest(model::Kind kind, Value object) const {
  return RedactingWriter(*this, kind).write(object);
}

}  // namespace stowage::kube
