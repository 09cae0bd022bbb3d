#include <optional>

#include "api/session/access.h"
#include "api/session/loading.h"
#include "kube/decode/reader.h"

namespace stowage {
namespace {

// Finds the version that the objects of a cluster show.
class VersionFinder {
 public:
  void add(const model::Object& object) {
    if (object.kind == model::Kind::Node)
      return add_kubelet(static_cast<const model::Node&>(object).kubelet_version);
    if (const model::Symbol* recorded = find(object.annotations, annotation_)) server_ = *recorded;
  }

  std::string version() const { return (server_.empty() ? newest_kubelet_ : server_).str(); }

 private:
  void add_kubelet(const model::Symbol& text) {
    const std::optional<model::Version> version = model::Version::parse(text.view());
    if (version <= newest_) return;
    newest_ = version;
    newest_kubelet_ = text;
  }

  model::Symbol annotation_{kube::kServerVersionAnnotation};
  model::Symbol server_;
  model::Symbol newest_kubelet_;
  std::optional<model::Version> newest_;
};

}  // namespace

std::string version_of(std::span<const Input> inputs, int threads) {
  const parallel::Workers workers(threads);
  kube::Reader reader(workers);
  VersionFinder finder;
  for (const Input& input : inputs) {
    if (input.role != Input::Role::state) continue;
    const kube::Manifest manifest = api::refusing_bad_input([&] {
      return reader.read({.path = input.bytes && input.path.empty() ? "input" : input.path,
                          .bytes = input.bytes,
                          .recursive = input.recursive,
                          .decode = {.versions_only = true}});
    });
    for (const kube::Manifest::Entry& entry : manifest.entries) finder.add(*entry.object);
  }
  return finder.version();
}

std::string Session::kubernetes_version() const {
  return api::Access::setup(*this).configuration.release.version.release_name();
}

}  // namespace stowage
