#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "kube/decode/decoder.h"
#include "kube/decode/reader.h"
#include "kube/input/folders.h"
#include "kube/input/json_parser.h"
#include "kube/input/pieces.h"

namespace stowage::kube {

struct DecodedBatch {
  struct Unnamed {
    std::size_t entry;
    std::string prefix;  // Its `generateName`.
  };
  std::vector<Manifest::Entry> entries;
  std::vector<Unnamed> unnamed;
  std::vector<CustomResource> custom;
  Warnings warnings;
  std::exception_ptr error;
};

// What one thread needs to turn batches into objects.
class BatchDecoder {
 public:
  BatchDecoder(DecodeOptions options, const model::LabelSelector& selector);

  // Gives nothing if an item has no kind and its list has not yet told it: try again when `stream_ended`.
  std::optional<DecodedBatch> decode(const Batch& batch, const InputFile& file, bool stream_ended);

 private:
  // `assumed` is the kind that the file's name tells.
  void add_item(Value item, const ListType* list, std::optional<model::Kind> assumed, std::uint64_t line,
                DecodedBatch& decoded);

  void keep_custom(Value item, std::uint32_t line, DecodedBatch& decoded) const;

  DecodeOptions options_;
  JsonParser parser_;
  Decoder decoder_;
  const model::LabelSelector& selector_;
};

}  // namespace stowage::kube
