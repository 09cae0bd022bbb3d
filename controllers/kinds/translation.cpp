#include "controllers/kinds/translation.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "model/kueue.h"

namespace stowage::controllers {
namespace {

Data::List as_list(const Data& value) {
  return value.is_list() ? value.items() : Data(Data::List{value}).items();
}

Data map_of(std::string key, Data value) { return Data(Data::Map{{std::move(key), std::move(value)}}); }

// The first choice is the default.
std::size_t choose(const Data& value, std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, value.text());
  if (found != choices.end()) return static_cast<std::size_t>(found - choices.begin());
  if (value.is_null()) return 0;
  throw ShapeError(fmt::format("{} is not one of {}", kube::quote(value.text()), fmt::join(choices, ", ")));
}

model::Labels labels_of(const Data& map) {
  model::Labels labels;
  for (const auto& [key, value] : map.members()) set(labels, model::Symbol(key), model::Symbol(value.text()));
  return labels;
}

class Translator {
 public:
  Translator(const ParsedResource& resource, Data row, kube::Decoder& decoder)
      : resource_(resource), row_(std::move(row)), decoder_(decoder) {}

  Translation run() {
    if (const Data::List reasons = as_list(row_["unknown"]); !reasons.empty())
      return {.unknown = reasons[0].text()};
    const bool is_queued = resource_.data["metadata"]["labels"][model::kKueueQueueLabel].is_true();
    if (row_["suspended"].is_true() && !is_queued) return {};

    Translation result{.waits_for_kueue = is_queued, .labels = labels_of(row_["labels"])};
    for (const Data& owner : as_list(row_["owners"])) result.owners.push_back(owner.text());
    for (const Data& object : as_list(row_["objects"])) result.objects.push_back(decode(object));
    for (const Data& set : as_list(row_["pods"])) result.pod_sets.push_back(pod_set(set));
    return result;
  }

 private:
  // The resource's hook annotations hold for all that it makes.
  std::shared_ptr<model::Object> decode(const Data& manifest) {
    const Data metadata(Data::Map{{"namespace", Data(resource_.ns.str())},
                                  {"annotations", resource_.data["metadata"]["annotations"]}});
    std::shared_ptr<model::Object> object =
        decoder_.decode_json(merge(map_of("metadata", metadata), manifest).json(), "");
    if (!object)
      throw ShapeError("its row makes a " + manifest["kind"].text() + ", which placement does not read");
    object->applied = true;
    object->controller = resource_.reference;
    return object;
  }

  PodSet pod_set(const Data& set) {
    const Data name = set["name"].is_null() ? Data(resource_.reference->name.str()) : set["name"];
    const std::string kind(kStandInKinds[choose(set["like"], kStandInKinds)]);
    const Data manifest(Data::Map{{"apiVersion", Data(kind == "Job" ? "batch/v1" : "apps/v1")},
                                  {"kind", Data(kind)},
                                  {"metadata", map_of("name", name)},
                                  {"spec", stand_in_spec(set, kind, name)}});
    PodSet result{.stand_in = std::static_pointer_cast<model::Workload>(decode(manifest)),
                  .labels = labels_of(set["labels"]),
                  .on_change = static_cast<OnChange>(choose(set["onChange"], kOnChangeNames)),
                  .kueue_pod_set = (set["podSet"].is_null() ? name : set["podSet"]).text()};
    result.stand_in->stands_in = true;
    result.template_of = {model::Symbol(set["templateOf"]["apiVersion"].text()),
                          model::Symbol(set["templateOf"]["kind"].text()),
                          model::Symbol(set["templateOf"]["name"].text())};
    return result;
  }

  Data stand_in_spec(const Data& set, const std::string& kind, const Data& name) const {
    Data pod = merge_all(set["template"]);
    if (set["templateOf"]["name"].is_true()) {
      // The decoder wants a container. All but the labels is replaced later.
      pod = merge(pod, map_of("spec", map_of("containers", Data(Data::List{map_of("name", Data("main"))}))));
    }
    // Kubernetes wants a selector for every workload, which the operator's labels give if there are any.
    Data selected = merge(row_["labels"], set["labels"]);
    if (selected.members().empty()) selected = pod["metadata"]["labels"];
    if (selected.members().empty()) {
      selected = map_of("stowage.io/pod-set", Data(fmt::format("{:x}", model::Symbol(name.text()).hash())));
    }
    Data::Map spec = {{"template", merge(pod, map_of("metadata", map_of("labels", selected)))},
                      {kind == "Job" ? "parallelism" : "replicas", set["replicas"]}};
    if (kind != "Job") spec.emplace_back("selector", map_of("matchLabels", selected));
    if (kind == "StatefulSet") spec.emplace_back("podManagementPolicy", Data("Parallel"));
    return merge(Data(std::move(spec)), set["spec"]);
  }

  const ParsedResource& resource_;
  Data row_;
  kube::Decoder& decoder_;
};

}  // namespace

Translation translate(const ParsedResource& resource, const KindTable::Row& row, Scope scope,
                      kube::Decoder& decoder) {
  try {
    scope.variables = row_variables(resource.data, resource.ns.str(), resource.reference->name.str());
    return Translator(resource, row.body(scope), decoder).run();
  } catch (const ShapeError& error) {
    return {.unknown = error.what()};
  } catch (const kube::InputError& error) {
    return {.unknown = fmt::format("the {} that would make the same pods is not valid: {}: {}",
                                   error.object(), error.field(), error.problem())};
  }
}

}  // namespace stowage::controllers
