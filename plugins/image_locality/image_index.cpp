#include "plugins/image_locality/image_index.h"

#include <algorithm>
#include <span>
#include <utility>

#include "engine/cluster/key_map.h"
#include "parallel/prefetch.h"

namespace stowage::plugins {

void ImageIndex::catch_up(const engine::Cluster& cluster) {
  const auto edited = edited_nodes_.advance(cluster, cluster.spec_journal());
  if (std::exchange(epoch_, cluster.epoch()) != cluster.epoch()) start_afresh(cluster);
  std::vector<const engine::NodeRecord*> edited_records;
  if (edited) {
    for (const engine::NodeIndex node : *edited) edited_records.push_back(&cluster.node(node));
  }
  const std::span<const engine::NodeRecord* const> records = edited ? edited_records : cluster.nodes();
  // A new node may have taken the index of another, so all leave their indices before any takes one.
  if (!holders_.empty()) {
    for (const engine::NodeRecord* record : records) drop_replaced_holder(cluster, *record);
  }
  constexpr std::size_t kLead = 16;
  parallel::pipeline(
      records.size(), kLead, [&](std::size_t i) { parallel::prefetch(records[i]->node); },
      [&](std::size_t i) { parallel::prefetch(records[i]->node->images); },
      [&](std::size_t i) { follow(*records[i]); });
  for (Image* image : std::exchange(stale_sizes_, {})) find_size(*image);
}

void ImageIndex::drop_replaced_holder(const engine::Cluster& cluster, const engine::NodeRecord& record) {
  Holder* holder = by_index_[raw(record.index)];
  if (holder == nullptr || holder->node->name == record.name) return;
  by_index_[raw(record.index)] = nullptr;
  set_index(*holder, engine::kNoNode);
  const model::Symbol name = holder->node->name;
  if (cluster.find_node(name) != nullptr) return;
  set_images(*holder, nullptr);
  holders_.erase(name);
}

// The rules that tracked images are gone, so this is the time to drop what no node lists.
void ImageIndex::start_afresh(const engine::Cluster& cluster) {
  by_index_.assign(cluster.nodes().size(), nullptr);
  for (Image* image : std::exchange(tracked_, {})) {
    image->is_tracked_ = false;
    image->nodes_ = {};
  }
  for (auto at = holders_.begin(); at != holders_.end();) {
    if (cluster.find_node(at->first) != nullptr) {
      ++at;
      continue;
    }
    set_images(at->second, nullptr);
    holders_.erase(at++);
  }
  if (emptied_images_ <= images_.size() / 2) return;
  absl::erase_if(images_, [](const auto& entry) { return entry.second.listings_.empty(); });
  emptied_images_ = 0;
}

void ImageIndex::follow(const engine::NodeRecord& record) {
  if (record.node->images.empty() && (holders_.empty() || !holders_.contains(record.name))) return;
  Holder& holder = holders_[record.name];
  if (holder.node != record.node && (!holder.node || holder.node->images != record.node->images)) {
    set_images(holder, record.node);
  }
  holder.node = record.node;
  by_index_[raw(record.index)] = &holder;
  set_index(holder, record.live ? record.index : engine::kNoNode);
}

void ImageIndex::set_images(Holder& holder, const model::NodeRef& node) {
  set_index(holder, engine::kNoNode);
  for (Image* image : std::exchange(holder.images, {})) {
    *std::ranges::find(image->listings_, &holder, &Image::Listing::holder) = image->listings_.back();
    image->listings_.pop_back();
    if (image->listings_.empty()) ++emptied_images_;
  }
  if (!node) return;
  holder.images.reserve(node->images.size());
  for (const model::NodeImage& listed : node->images) {
    parallel::prefetch_entry(images_, listed.name);
    listed.name.prefetch_text();
  }
  for (const model::NodeImage& listed : node->images) {
    Image& image = images_[listed.name];
    if (image.listings_.empty()) {
      image.size_bytes_ = listed.size_bytes;
      image.has_sizes_that_differ_ = false;
    } else if (image.listings_.back().holder == &holder) {
      continue;  // The node lists the name twice.
    }
    image.has_sizes_that_differ_ |= listed.size_bytes != image.size_bytes_;
    image.listings_.push_back({&holder, listed.size_bytes});
    holder.images.push_back(&image);
  }
}

void ImageIndex::set_index(Holder& holder, engine::NodeIndex index) {
  const engine::NodeIndex before = std::exchange(holder.index, index);
  const bool is_live = index != engine::kNoNode;
  if (is_live == (before != engine::kNoNode)) return;  // Renumbering finds no image tracked.
  for (Image* image : holder.images) {
    image->live_holders_ += is_live ? 1 : -1;
    if (!image->is_tracked_) continue;
    image->nodes_.assign(is_live ? index : before, is_live);
    if (image->has_sizes_that_differ_ && !std::exchange(image->is_size_stale_, true))
      stale_sizes_.push_back(image);
  }
}

void ImageIndex::find_size(Image& image) {
  image.is_size_stale_ = false;
  const auto first = std::ranges::min_element(image.listings_, {},
                                              [](const Image::Listing& one) { return one.holder->index; });
  if (first != image.listings_.end()) image.size_bytes_ = first->size_bytes;
}

bool ImageIndex::has(const model::Symbol& name) const {
  const auto at = images_.find(name);
  return at != images_.end() && at->second.live_holders_ > 0;
}

bool ImageIndex::is_current(const engine::Cluster& cluster) const {
  engine::SymbolMap<std::vector<engine::NodeIndex>> holders;
  cluster.live().for_each([&](engine::NodeIndex node) {
    for (const model::NodeImage& listed : cluster.node(node).node->images) {
      std::vector<engine::NodeIndex>& nodes = holders[listed.name];
      if (nodes.empty() || nodes.back() != node) nodes.push_back(node);
    }
  });
  return std::ranges::all_of(holders, [&](const auto& entry) { return has(entry.first); }) &&
         std::ranges::all_of(images_, [&](const auto& entry) {
           const std::vector<engine::NodeIndex>& nodes = holders[entry.first];
           return entry.second.live_holders_ == nodes.size() &&
                  (!entry.second.is_tracked_ || entry.second.nodes_.list() == nodes);
         });
}

const ImageIndex::Image& ImageIndex::track(const model::Symbol& name) {
  Image& image = images_.at(name);
  if (std::exchange(image.is_tracked_, true)) return image;
  tracked_.push_back(&image);
  image.nodes_.reset(by_index_.size());
  for (const Image::Listing& listing : image.listings_) {
    if (listing.holder->index != engine::kNoNode) image.nodes_.insert(listing.holder->index);
  }
  if (image.has_sizes_that_differ_) find_size(image);
  return image;
}

}  // namespace stowage::plugins
