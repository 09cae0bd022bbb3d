#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kube/input/block_yaml.h"
#include "kube/input/pieces.h"
#include "kube/input/source.h"
#include "kube/input/yaml_splitter.h"
#include "parallel/workers.h"

namespace stowage::kube {

// Turns the items of YAML lists into JSON on all threads. It takes the lists at the start of a stream, as
// `kubectl get -o yaml` prints them, and cuts them by their lines alone.
//
// Such a cut is a guess: the line may be inside quotes, and an item may use the anchor of another. So the
// first item that does not parse by itself, or that has an anchor, ends the guessing. It and all that follows
// go to a YamlSplitter, which also words every error.
class YamlListSplitter {
 public:
  // The stream is `head`, which starts on `first_line`, and then the rest of `source`.
  YamlListSplitter(std::string head, Source& source, std::uint64_t first_line, ListTracker& lists);

  // Whether convert() has work.
  bool is_in_list() const { return is_in_list_; }
  // Converts the next few megabytes. All earlier batches must have been taken.
  void convert(const parallel::Workers& workers);

  bool has_batch() const { return taken_ < converted_; }
  void take_batch(Batch& batch);

  // What reads the rest of the stream, once there is no batch and no list.
  std::unique_ptr<YamlSplitter> hand_over();

 private:
  // Whole items for one thread.
  struct Chunk {
    std::size_t begin = 0;  // In `text_`.
    std::size_t end = 0;
    Batch batch;
    TextExtent converted;
  };

  bool read_until(std::size_t size);
  bool enter_list();
  std::size_t find_chunk_end(std::size_t begin);

  Source& source_;
  ListTracker& lists_;
  std::string text_;
  std::size_t position_ = 0;  // Text before it is converted.
  std::uint64_t line_;        // Of `position_`.
  bool source_ended_ = false;

  bool is_in_list_ = false;
  bool has_opened_list_ = false;
  std::size_t indentation_ = 0;  // Of the list's dashes.

  std::vector<Chunk> chunks_;
  std::size_t chunks_wanted_ = 1;
  std::size_t converted_ = 0;
  std::size_t taken_ = 0;
};

}  // namespace stowage::kube
