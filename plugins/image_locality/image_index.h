#pragma once

#include <absl/container/inlined_vector.h>
#include <absl/container/node_hash_map.h>

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/cluster/journal_reader.h"

namespace stowage::plugins {

// Which live nodes list each image name.
//
// Only a change of a node's images edits the lists of holders. A node that is removed, as in a what-if, stays
// in them and stops counting, which costs as much as the node has images.
class ImageIndex {
  struct Holder;

 public:
  class Image {
   public:
    std::size_t node_count() const { return live_holders_; }
    // These two are for an image that was given to track().
    const engine::NodeSet& nodes() const { return nodes_; }
    std::int64_t size_bytes() const { return size_bytes_; }  // As the first node by name lists it.

   private:
    friend class ImageIndex;
    struct Listing {
      const Holder* holder;
      std::int64_t size_bytes;
    };

    absl::InlinedVector<Listing, 2> listings_;
    std::size_t live_holders_ = 0;
    bool is_tracked_ = false;
    bool has_sizes_that_differ_ = false;
    bool is_size_stale_ = false;
    std::int64_t size_bytes_ = 0;
    engine::NodeSet nodes_;
  };

  void catch_up(const engine::Cluster& cluster);

  bool empty() const { return images_.empty(); }
  // Whether some live node lists it.
  bool has(const model::Symbol& name) const;
  // Keeps the image current, and at its address, until the nodes are renumbered.
  const Image& track(const model::Symbol& name);

  // Counts the holders of each image afresh.
  bool is_current(const engine::Cluster& cluster) const;

 private:
  struct Holder {
    model::NodeRef node;
    std::vector<Image*> images;                 // Each once.
    engine::NodeIndex index = engine::kNoNode;  // kNoNode unless it is live.
  };

  void drop_replaced_holder(const engine::Cluster& cluster, const engine::NodeRecord& record);
  void follow(const engine::NodeRecord& record);
  void set_images(Holder& holder, const model::NodeRef& node);
  void set_index(Holder& holder, engine::NodeIndex index);
  void start_afresh(const engine::Cluster& cluster);
  static void find_size(Image& image);

  engine::JournalReader edited_nodes_;
  std::optional<std::uint64_t> epoch_;
  std::vector<Holder*> by_index_;  // Null where the node has never listed an image.
  absl::node_hash_map<model::Symbol, Holder, model::SymbolHash> holders_;
  absl::node_hash_map<model::Symbol, Image, model::SymbolHash> images_;
  std::vector<Image*> tracked_;
  std::vector<Image*> stale_sizes_;
  std::size_t emptied_images_ = 0;  // So many may have no listing left.
};

}  // namespace stowage::plugins
