#include <algorithm>

#include "engine/cluster/cohorts.h"
#include "plugins/image_locality/image_index.h"
#include "plugins/plugins.h"

namespace stowage::plugins {
namespace {

// An image without a tag means its latest.
model::Symbol tagged_image(const model::Symbol& image) {
  const std::string_view text = image.view();
  const std::size_t last = text.find_last_of(":/");
  return last != std::string_view::npos && text[last] == ':' ? image : model::Symbol(image.str() + ":latest");
}

// Visits the names of the pod's images that some node has.
template <class Visit>
void for_each_present_image(const model::PodSpec& spec, const model::Release& release,
                            const ImageIndex& index, Visit visit) {
  const auto offer = [&](const model::Symbol& image) {
    const model::Symbol name = tagged_image(image);
    if (index.has(name)) visit(name);
  };
  for (const std::vector<model::Container>* containers : {&spec.init_containers, &spec.containers}) {
    for (const model::Container& container : *containers) offer(container.image);
  }
  if (release.image_volumes_are_scored) std::ranges::for_each(spec.volume_images, offer);
}

// The sum that earns a full score grows with this number.
std::size_t counted_images(const model::PodSpec& spec, const model::Release& release) {
  return spec.containers.size() + spec.init_containers.size() +
         (release.image_volumes_raise_threshold ? spec.volume_images.size() : 0);
}

// It reads the index as it scores, so it stays right when nodes come and go, and needs no column.
class ImageLocalityRule final : public engine::RuleWith<engine::Scorer> {
 public:
  using Images = absl::InlinedVector<const ImageIndex::Image*, 2>;

  ImageLocalityRule(const engine::Cluster& cluster, Images images, std::size_t containers)
      : cluster_(cluster),
        images_(std::move(images)),
        ceiling_(kCeilingPerContainer * static_cast<std::int64_t>(containers)) {}

  void score(const engine::Scored& scored, std::span<const engine::NodeIndex> nodes,
             std::int64_t* raw) const override {
    std::fill_n(raw, nodes.size(), 0);
    if (scored.from_extender) return;
    for (const ImageIndex::Image* image : images_) {
      const double spread =
          static_cast<double>(image->node_count()) / static_cast<double>(scored.cluster.node_count());
      const auto worth = static_cast<std::int64_t>(static_cast<double>(image->size_bytes()) * spread);
      for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (image->nodes().contains(nodes[i])) raw[i] += worth;
      }
    }
    for (std::int64_t& sum : std::span(raw, nodes.size())) sum = score_of(sum);
  }

  void split(engine::Cohorts& cohorts) const override {
    // The images of a small app are on so few nodes that together they earn no point.
    double most = 0;
    for (const ImageIndex::Image* image : images_) {
      most += static_cast<double>(std::max<std::int64_t>(image->size_bytes(), 0)) *
              static_cast<double>(image->node_count());
    }
    if (most / static_cast<double>(cluster_.node_count()) < kFloor) return;
    for (const ImageIndex::Image* image : images_) cohorts.split(image->nodes());
  }

 private:
  static constexpr std::int64_t kFloor = std::int64_t{23} << 20;
  static constexpr std::int64_t kCeilingPerContainer = std::int64_t{1000} << 20;

  std::int64_t score_of(std::int64_t sum) const {
    return sum <= kFloor ? 0 : engine::kMaxScore * (std::min(sum, ceiling_) - kFloor) / (ceiling_ - kFloor);
  }

  const engine::Cluster& cluster_;
  Images images_;
  std::int64_t ceiling_;
};

class ImageLocality final : public engine::Plugin {
 public:
  void before_batch(engine::Cluster& cluster) override {
    index_ = &cluster.shared_index<ImageIndex>();
    index_->catch_up(cluster);
  }

  void self_check(const engine::Cluster& cluster, std::vector<std::string>& differences) override {
    if (!index_->is_current(cluster)) differences.emplace_back("the index of images is out of date");
  }

  // Where no node has any of the pod's images, every score is 0 and the plugin is skipped.
  void key(const engine::PodRecord& pod, const engine::Cluster& cluster,
           model::KeyWriter& key) const override {
    if (index_->empty()) return;
    const model::PodSpec& spec = *pod.pod->spec;
    for_each_present_image(spec, cluster.kubernetes(), *index_, [&](const model::Symbol& name) {
      key.write(name, counted_images(spec, cluster.kubernetes()));
    });
  }

  std::unique_ptr<engine::Rule> prepare(const engine::PodRecord& pod, engine::Cluster& cluster) override {
    ImageLocalityRule::Images images;
    for_each_present_image(*pod.pod->spec, cluster.kubernetes(), *index_,
                           [&](const model::Symbol& name) { images.push_back(&index_->track(name)); });
    return std::make_unique<ImageLocalityRule>(cluster, std::move(images),
                                               counted_images(*pod.pod->spec, cluster.kubernetes()));
  }

 private:
  ImageIndex* index_ = nullptr;
};

}  // namespace

engine::PluginInfo image_locality() {
  return {.name = "ImageLocality",
          .points = engine::kScore,
          .reads = engine::Reads::counts,
          .make = construct<ImageLocality>};
}

}  // namespace stowage::plugins
