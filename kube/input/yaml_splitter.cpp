#include "kube/input/yaml_splitter.h"

#include <absl/strings/escaping.h>

#include <algorithm>
#include <cassert>
#include <vector>

#include "kube/input/causes.h"
#include "kube/input/error.h"
#include "kube/input/json_kernels.h"
#include "kube/input/limits.h"
#include "kube/input/value.h"
#include "kube/input/yaml_dialect.h"
#include "kube/input/yaml_scalar.h"
#include "kube/json/escape.h"

namespace stowage::kube {
namespace {

// Many objects can each stay under the limit for one. These keep time and memory in step with the input.
constexpr std::uint64_t kFreeAliasBytes = 4 * kMaxObjectBytes;
constexpr std::uint64_t kAliasBytesPerByte = 100;
constexpr std::uint64_t kAnchorBytesPerByte = 4;

std::string_view yaml_text(const yaml_char_t* text) {
  return text != nullptr ? reinterpret_cast<const char*>(text) : "";
}

std::string_view scalar_of(const yaml_event_t& event) {
  return {reinterpret_cast<const char*>(event.data.scalar.value), event.data.scalar.length};
}

std::string_view anchor_of(const yaml_event_t& event) {
  if (event.type == YAML_SCALAR_EVENT) return yaml_text(event.data.scalar.anchor);
  if (event.type == YAML_SEQUENCE_START_EVENT) return yaml_text(event.data.sequence_start.anchor);
  return event.type == YAML_MAPPING_START_EVENT ? yaml_text(event.data.mapping_start.anchor) : "";
}

bool is_merge_key(const yaml_event_t& event) {
  if (event.type != YAML_SCALAR_EVENT || scalar_of(event) != "<<") return false;
  return event.data.scalar.plain_implicit != 0 ||
         yaml_text(event.data.scalar.tag) == "tag:yaml.org,2002:merge";
}

void add_piece(Batch& batch, std::string_view json, Piece piece) {
  if (json == "null") return;
  piece.offset = batch.text.size();
  piece.size = json.size();
  batch.pieces.push_back(piece);
  batch.text += json;
}

}  // namespace

void YamlSplitter::Json::restart(std::uint64_t at) {
  text.clear();
  first_line = line = at;
}

void YamlSplitter::Json::move_to(std::uint64_t at) {
  if (at <= line) return;
  text.append(at - line, '\n');
  line = at;
}

void YamlSplitter::Json::separate() {
  if (text.back() != '{' && text.back() != '[') text += ',';
}

YamlSplitter::YamlSplitter(std::string head, Source& source, std::uint64_t first_line, ListTracker& lists)
    : events_(std::move(head), source, first_line), lists_(lists) {
  events_.advance();
}

void YamlSplitter::resume_list() {
  assert(lists_.list() != nullptr && events_.at(YAML_STREAM_START_EVENT));
  while (!events_.at(YAML_SEQUENCE_START_EVENT)) events_.advance();
  events_.advance();
  place_ = Place::in_items;
}

bool YamlSplitter::fill(Batch& batch) {
  batch.text.clear();
  // A batch ends only where an object starts. So if the file is cut short, that is found before the
  // object that was cut is blamed for what it lacks.
  const auto at_start = [&] {
    return place_ == Place::between_documents ||
           (place_ != Place::in_root && !events_.at(YAML_SEQUENCE_END_EVENT));
  };
  while (!events_.at(YAML_STREAM_END_EVENT) && (batch.text.size() < kBatchBytes || !at_start())) {
    if (place_ == Place::between_documents) {
      begin_document(batch);
    } else if (place_ == Place::in_root) {
      continue_root(batch);
    } else {
      continue_items(batch);
    }
  }
  batch.text.append(kJsonPadding, ' ');
  return !events_.at(YAML_STREAM_END_EVENT);
}

void YamlSplitter::begin_document(Batch& batch) {
  events_.advance();  // Past the start of the stream, or the end of the last document.
  if (events_.at(YAML_STREAM_END_EVENT)) return;
  events_.advance();
  if (!anchors_.empty()) anchors_ = decltype(anchors_)();
  anchored_bytes_ = 0;
  lists_.begin_document();
  root_.restart(events_.line());
  if (events_.at(YAML_MAPPING_START_EVENT)) {
    root_.text = "{";
    place_ = Place::in_root;
    events_.advance();
  } else if (events_.at(YAML_SEQUENCE_START_EVENT) && lists_.may_open_array()) {
    lists_.open_array();
    place_ = Place::in_bare_array;
    events_.advance();
  } else {
    write_node(root_, 1);
    add_piece(batch, root_.text, {.line = root_.first_line});
  }
}

void YamlSplitter::continue_root(Batch& batch) {
  if (events_.at(YAML_MAPPING_END_EVENT)) return end_root(batch);
  if (lists_.list() != nullptr) {  // The rest of a list's own fields are not kept.
    root_.restart(events_.line());
    root_.text = "{";
  }
  if (!events_.at(YAML_SCALAR_EVENT) || is_merge_key(events_.event())) return write_member(root_, 1);
  const std::string key(scalar_of(events_.event()));
  write_key(root_, 1);
  if (ListTracker::follows(key) && events_.at(YAML_SCALAR_EVENT))
    lists_.note(key, scalar_of(events_.event()));
  if (key == "items" && events_.at(YAML_SEQUENCE_START_EVENT) && lists_.may_open()) {
    lists_.open();
    place_ = Place::in_items;
    events_.advance();
  } else {
    write_node(root_, 2);
  }
}

void YamlSplitter::end_root(Batch& batch) {
  if (const ListType* list = lists_.list(); list == nullptr) {
    root_.text += '}';
    add_piece(batch, root_.text, {.line = root_.first_line});
  } else if (list->api_version && !(list->kind && list->kind->ends_with("List"))) {
    events_.fail(events_.line() - 1, std::string(cause::kCutShort) +
                                         ": it has `items`, but not the `kind: List` that follows them");
  }
  place_ = Place::between_documents;
  events_.advance();
}

void YamlSplitter::continue_items(Batch& batch) {
  if (events_.at(YAML_SEQUENCE_END_EVENT)) {
    place_ = place_ == Place::in_items ? Place::in_root : Place::between_documents;
    events_.advance();
    return;
  }
  item_.restart(events_.line());
  write_node(item_, 1);
  add_piece(batch, item_.text, lists_.item(0, 0, item_.first_line));
}

void YamlSplitter::write_node(Json& json, int depth) {
  json.move_to(events_.line());
  const std::size_t start = json.text.size();
  std::string anchor(anchor_of(events_.event()));
  if (events_.at(YAML_SCALAR_EVENT)) {
    write_scalar(json.text);
  } else if (events_.at(YAML_ALIAS_EVENT)) {
    write_alias(json);
  } else if (depth > kMaxNesting) {
    events_.fail(events_.line(), cause::kTooDeep);
  } else if (events_.at(YAML_SEQUENCE_START_EVENT)) {
    json.text += '[';
    for (events_.advance(); !events_.at(YAML_SEQUENCE_END_EVENT);) {
      json.separate();
      write_node(json, depth + 1);
    }
    json.text += ']';
  } else {
    json.text += '{';
    for (events_.advance(); !events_.at(YAML_MAPPING_END_EVENT);) write_member(json, depth);
    json.text += '}';
  }
  if (json.text.size() > kMaxObjectBytes) events_.fail(json.first_line, cause::kTooLarge);
  if (!anchor.empty()) remember(std::move(anchor), std::string_view(json.text).substr(start));
  events_.advance();
}

void YamlSplitter::write_scalar(std::string& json) {
  const yaml_event_t& event = events_.event();
  const std::string_view tag = yaml_text(event.data.scalar.tag);
  std::string_view text = scalar_of(event);
  std::string unmarked;
  if (has_dialect_marks(text)) {
    text = unmarked = without_dialect_marks(text, event.data.scalar.style == YAML_DOUBLE_QUOTED_SCALAR_STYLE);
  }
  const bool typed = tag.empty() ? event.data.scalar.style == YAML_PLAIN_SCALAR_STYLE
                                 : tag == YAML_INT_TAG || tag == YAML_FLOAT_TAG || tag == YAML_BOOL_TAG ||
                                       tag == YAML_NULL_TAG;
  if (typed) return append_plain_scalar(json, text);
  if (tag != "tag:yaml.org,2002:binary") return append_json_string(json, text);
  std::string bytes;
  if (!absl::Base64Unescape({text.data(), text.size()}, &bytes)) {
    events_.fail(events_.line(), "a !!binary value must be base64");
  }
  append_json_string(json, bytes);
}

void YamlSplitter::write_alias(Json& json) {
  const std::string name(yaml_text(events_.event().data.alias.anchor));
  const auto found = anchors_.find(name);
  if (found == anchors_.end()) {
    events_.fail(events_.line(),
                 "no anchor " + quote(name) + " is complete before this alias in its document");
  }
  aliased_bytes_ += found->second.size();
  if (json.text.size() + found->second.size() > kMaxObjectBytes) {
    events_.fail(events_.line(), "YAML aliases expand too far: " + std::string(cause::kTooLarge));
  }
  if (aliased_bytes_ > kFreeAliasBytes + kAliasBytesPerByte * events_.bytes_read()) {
    events_.fail(events_.line(), "YAML aliases expand too far: the limit is 100 times the size of the file");
  }
  json.text += found->second;
}

void YamlSplitter::write_member(Json& json, int depth) {
  if (is_merge_key(events_.event())) return write_merge(json, depth);
  write_key(json, depth);
  write_node(json, depth + 1);
}

void YamlSplitter::write_key(Json& json, int depth) {
  const std::uint64_t line = events_.line();
  const auto refuse = [&] {
    events_.fail(line,
                 events_.has_template_near(line) ? cause::kHelmTemplate : "a key must be text or a number");
  };
  if (!events_.at(YAML_SCALAR_EVENT) && !events_.at(YAML_ALIAS_EVENT)) refuse();
  json.separate();
  json.move_to(line);
  const std::size_t start = json.text.size();
  write_node(json, depth + 1);
  const char first = json.text[start];
  if (first == '{' || first == '[' || first == 'n') refuse();
  if (first != '"') {
    json.text.insert(start, 1, '"');
    json.text += '"';
  }
  json.text += ':';
}

// The members go in where the key stands, and the last of equal keys counts. So, as in kubectl, they
// replace keys that come before `<<`, and of several mappings the first wins.
void YamlSplitter::write_merge(Json& json, int depth) {
  const std::uint64_t line = events_.line();
  if (depth > kMaxNesting) events_.fail(line, cause::kTooDeep);
  events_.advance();
  const bool several = events_.at(YAML_SEQUENCE_START_EVENT);
  if (several) events_.advance();
  std::vector<std::string> mappings;
  std::size_t size = json.text.size();
  while (several ? !events_.at(YAML_SEQUENCE_END_EVENT) : mappings.empty()) {
    Json mapping;
    mapping.restart(events_.line());
    write_node(mapping, depth + 1);
    if (mapping.text[0] != '{') events_.fail(line, "`<<` takes a mapping or a list of mappings");
    size += mapping.text.size();
    if (size > kMaxObjectBytes)
      events_.fail(line, "YAML aliases expand too far: " + std::string(cause::kTooLarge));
    std::erase(mapping.text, '\n');
    mappings.push_back(std::move(mapping.text));
  }
  if (several) events_.advance();
  std::reverse(mappings.begin(), mappings.end());
  for (const std::string& mapping : mappings) {
    if (mapping == "{}") continue;
    json.separate();
    json.move_to(line);
    json.text.append(mapping, 1, mapping.size() - 2);
  }
}

void YamlSplitter::remember(std::string anchor, std::string_view json) {
  anchored_bytes_ += json.size();
  if (anchored_bytes_ > kFreeAliasBytes + kAnchorBytesPerByte * events_.bytes_read()) {
    events_.fail(events_.line(),
                 "YAML aliases expand too far: the anchors hold over 4 times the size of the file");
  }
  std::string& text = anchors_[std::move(anchor)];
  text = json;
  std::erase(text, '\n');  // A copy stays on the line of its alias.
}

}  // namespace stowage::kube
