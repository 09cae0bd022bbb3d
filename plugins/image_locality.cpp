#include <algorithm>

#include "engine/cluster/image_index.h"
#include "plugins/plugins.h"

namespace stowage::plugins {
namespace {

// An image of the pod that some node has, and what having it is worth.
struct PresentImage {
  model::Symbol name;
  std::int64_t worth;
};

// An image without a tag means its latest.
model::Symbol tagged_image(const model::Symbol& image) {
  const std::string_view text = image.view();
  const std::size_t last = text.find_last_of(":/");
  return last != std::string_view::npos && text[last] == ':' ? image : model::Symbol(image.str() + ":latest");
}

template <class Visit>
void for_each_present_image(const model::PodSpec& spec, const engine::Cluster& cluster, Visit visit) {
  for (const std::vector<model::Container>* containers : {&spec.init_containers, &spec.containers}) {
    for (const model::Container& container : *containers) {
      model::Symbol name = tagged_image(container.image);
      const engine::ImageIndex::Image* image = cluster.images().find(name);
      if (image == nullptr) continue;
      const double spread =
          static_cast<double>(image->nodes.size()) / static_cast<double>(cluster.node_count());
      visit(PresentImage{std::move(name),
                         static_cast<std::int64_t>(static_cast<double>(image->size_bytes) * spread)});
    }
  }
}

class ImageLocalityRule final : public engine::Rule {
 public:
  ImageLocalityRule(std::vector<PresentImage> images, std::size_t containers)
      : images_(std::move(images)), ceiling_(kCeilingPerContainer * static_cast<std::int64_t>(containers)) {
    scores = true;
  }

  void score(const engine::Scored& scored, std::span<const engine::NodeIndex> nodes,
             std::int64_t* raw) const override {
    std::fill_n(raw, nodes.size(), 0);
    if (scored.bare) return;
    for (const auto& [name, worth] : images_) {
      const engine::ImageIndex::Image* image = scored.cluster.images().find(name);
      for (std::size_t i = 0; i < nodes.size() && image != nullptr; ++i) {
        if (image->nodes.contains(&scored.cluster.node(nodes[i]))) raw[i] += worth;
      }
    }
    for (std::int64_t& sum : std::span(raw, nodes.size())) {
      sum = engine::kMaxScore * (std::clamp(sum, kFloor, ceiling_) - kFloor) / (ceiling_ - kFloor);
    }
  }

 private:
  static constexpr std::int64_t kFloor = std::int64_t{23} << 20;
  static constexpr std::int64_t kCeilingPerContainer = std::int64_t{1000} << 20;

  std::vector<PresentImage> images_;
  std::int64_t ceiling_;
};

class ImageLocality final : public engine::Plugin {
 public:
  // Where no node has any of the pod's images, every score is 0 and the plugin is skipped.
  void key(const engine::PodRecord& pod, const engine::Cluster& cluster,
           model::KeyWriter& key) const override {
    if (cluster.images().empty()) return;
    const model::PodSpec& spec = *pod.pod->spec;
    for_each_present_image(spec, cluster, [&](const PresentImage& image) {
      key.write(image.name, image.worth, containers_of(spec));
    });
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& pod,
                                        engine::Cluster& cluster) const override {
    std::vector<PresentImage> images;
    for_each_present_image(*pod.pod->spec, cluster,
                           [&](PresentImage image) { images.push_back(std::move(image)); });
    return std::make_unique<ImageLocalityRule>(std::move(images), containers_of(*pod.pod->spec));
  }

 private:
  static std::size_t containers_of(const model::PodSpec& spec) {
    return spec.containers.size() + spec.init_containers.size();
  }
};

}  // namespace

engine::PluginInfo image_locality() {
  return {.name = "ImageLocality", .points = engine::kScore, .make = construct<ImageLocality>};
}

}  // namespace stowage::plugins
