#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

#include "kube/input/pieces.h"
#include "kube/input/source.h"
#include "kube/input/yaml_events.h"

namespace stowage::kube {

// Turns YAML into pieces of JSON, as kubectl does, so that one decoder reads both. Each value stays on
// the line where it was written, which is all that errors need to find it again.
class YamlSplitter {
 public:
  YamlSplitter(std::string head, Source& source, std::uint64_t first_line, ListTracker& lists);

  // Adds pieces to an empty batch. Returns whether more may follow.
  bool fill(Batch& batch);
  // For a head that starts with `items:` and an item, of the list that is open already. Call it first.
  void resume_list();
  // Whether the latest document has defined an anchor.
  bool has_anchors() const { return !anchors_.empty(); }

 private:
  enum class Place : std::uint8_t { between_documents, in_root, in_items, in_bare_array };
  struct Json {
    std::string text;
    std::uint64_t first_line = 0;
    std::uint64_t line = 0;

    void restart(std::uint64_t at);
    void move_to(std::uint64_t at);
    void separate();
  };

  void begin_document(Batch& batch);
  void continue_root(Batch& batch);
  void continue_items(Batch& batch);
  void end_root(Batch& batch);

  // Each of these takes the events of what it writes.
  void write_node(Json& json, int depth);
  void write_scalar(std::string& json);
  void write_alias(Json& json);
  void write_member(Json& json, int depth);
  void write_key(Json& json, int depth);
  void write_merge(Json& json, int depth);
  void remember(std::string anchor, std::string_view json);

  YamlEvents events_;
  ListTracker& lists_;
  Place place_ = Place::between_documents;
  Json root_;
  Json item_;
  std::unordered_map<std::string, std::string> anchors_;
  std::uint64_t anchored_bytes_ = 0;  // In this document.
  std::uint64_t aliased_bytes_ = 0;   // In the stream.
};

}  // namespace stowage::kube
