#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstdint>

#include "engine/cluster/key_map.h"
#include "engine/cluster/records.h"

namespace stowage::engine {

// Which live nodes list each image name.
class ImageIndex {
 public:
  struct Image {
    absl::flat_hash_set<const NodeRecord*> nodes;
    const NodeRecord* first = nullptr;  // By name. It gives the size.
    std::int64_t size_bytes = 0;
  };

  void add(const NodeRecord& record);
  void remove(const NodeRecord& record);

  bool empty() const { return images_.empty(); }
  const Image* find(const Symbol& name) const;

 private:
  SymbolMap<Image> images_;
};

}  // namespace stowage::engine
