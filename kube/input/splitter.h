#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "kube/input/error.h"
#include "kube/input/pieces.h"
#include "kube/input/source.h"
#include "parallel/workers.h"

namespace stowage::kube {

class YamlListSplitter;
class YamlSplitter;

// Cuts a stream of JSON or YAML documents into pieces, holding little more than one batch at a time.
//
// JSON is cut where it lies, without being parsed. From the first document that is not JSON, the rest of
// the stream is YAML, as it is for kubectl.
class Splitter {
 public:
  enum class Lists : bool { whole, split };
  Splitter(Source& text, Lists lists);
  ~Splitter();

  // Refills `batch`, or returns false if none is ready. Throws InputError. Pieces point into the Splitter.
  bool next(Batch& batch);
  // Whether it is already known that next() will return false.
  bool is_drained() const;
  // Once next() has returned false: converts more of a YAML list on all threads, or returns false at the end
  // of the stream. With Lists::whole there is never more.
  bool convert_more(const parallel::Workers& workers);

 private:
  enum class Place : std::uint8_t {
    between_documents,
    before_item,
    after_item,
    after_items,
    in_log,
    yaml,
    end
  };
  struct Cursor {
    std::size_t at = 0;
    std::uint64_t line = 1;
  };

  bool next_from_yaml(Batch& batch);
  void fill_window();
  void swap_window(Batch& batch);

  // Each step takes one thing at `cursor_`. It has no effect if it runs out of text, but to set
  // `out_of_text_`.
  void step(Batch& batch);
  void step_between_documents(Batch& batch);
  void step_into_document(Batch& batch);
  void step_in_items(Batch& batch);
  void step_after_items();
  void step_in_log();
  void move_to(Place place);

  int peek();
  bool take(char wanted);
  bool take(std::string_view wanted);
  int skip_space();
  bool take_string(std::string_view& text);
  bool take_container();
  bool take_key(std::string_view& key);
  bool take_value_of(std::string_view key);
  [[noreturn]] void fail(std::uint64_t line, std::string problem) const;

  Source& source_;
  ListTracker lists_;
  std::unique_ptr<YamlListSplitter> yaml_lists_;  // It reads first, and then hands over to `yaml_`.
  std::unique_ptr<YamlSplitter> yaml_;

  std::string window_;
  std::size_t filled_ = 0;
  bool source_ended_ = false;
  bool out_of_text_ = false;
  bool in_bare_array_ = false;
  Cursor taken_;  // After the last whole step.
  Cursor cursor_;
  Place place_ = Place::between_documents;
};

}  // namespace stowage::kube
