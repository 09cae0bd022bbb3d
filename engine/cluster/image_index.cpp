#include "engine/cluster/image_index.h"

#include <algorithm>

namespace stowage::engine {

void ImageIndex::add(const NodeRecord& record) {
  for (const model::NodeImage& listed : record.node->images) {
    Image& image = images_[listed.name];
    image.nodes.insert(&record);
    if (image.first == nullptr || record.name < image.first->name) {
      image.first = &record;
      image.size_bytes = listed.size_bytes;
    }
  }
}

void ImageIndex::remove(const NodeRecord& record) {
  for (const model::NodeImage& listed : record.node->images) {
    const auto at = images_.find(listed.name);
    if (at == images_.end()) continue;  // The node lists it twice.
    Image& image = at->second;
    image.nodes.erase(&record);
    if (image.nodes.empty()) {
      images_.erase(at);
    } else if (image.first == &record) {
      image.first =
          *std::min_element(image.nodes.begin(), image.nodes.end(),
                            [](const NodeRecord* a, const NodeRecord* b) { return a->name < b->name; });
      const std::vector<model::NodeImage>& others = image.first->node->images;
      image.size_bytes = std::find_if(others.begin(), others.end(), [&](const model::NodeImage& other) {
                           return other.name == listed.name;
                         })->size_bytes;
    }
  }
}

const ImageIndex::Image* ImageIndex::find(const Symbol& name) const {
  const auto at = images_.find(name);
  return at == images_.end() ? nullptr : &at->second;
}

}  // namespace stowage::engine
