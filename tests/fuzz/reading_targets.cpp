#include <limits>

#include "kube/decode/reader.h"
#include "kube/input/document.h"
#include "kube/input/selector.h"
#include "tests/fuzz/targets.h"

namespace stowage::fuzz {
namespace {

std::string selector_text(const model::LabelSelector& selector) {
  std::string text;
  for (const model::Requirement& requirement : selector.requirements) {
    constexpr std::array<std::string_view, 6> kOperators = {" in (", " notin (", "", "", ">", "<"};
    const std::string_view op = kOperators[static_cast<std::size_t>(requirement.op)];
    text += text.empty() ? "" : ",";
    text += requirement.op == model::Operator::DoesNotExist ? "!" : "";
    text.append(requirement.key.view()).append(op);
    for (const model::Symbol& value : requirement.values) {
      text.append(&value == requirement.values.data() ? "" : ",").append(value.view());
    }
    text += op.ends_with('(') ? ")" : "";
  }
  return text;
}

void check_selector(const model::LabelSelector& selector) {
  for (const model::Requirement& requirement : selector.requirements) {
    expect(requirement.is_well_formed(), "an accepted selector is well formed");
  }
  expect(kube::parse_selector(selector_text(selector)) == selector, "a selector reads back the same");
}

void check_kept_json(const model::Object& object, bool applied) {
  const auto again = kube::Decoder({.applied = applied}).decode_json(*object.json, "kept", object.kind);
  expect(again && again->kind == object.kind && again->ns == object.ns && again->uid == object.uid,
         "the JSON that is kept is the same object");
}

}  // namespace

void quantities(std::string_view bytes) {
  const std::optional<model::Quantity> quantity = model::Quantity::parse(bytes);
  if (!quantity) throw kube::InputError({}, "not a quantity");
  constexpr std::int64_t kMost = std::numeric_limits<std::int64_t>::max();
  const __int128_t size = quantity->exact_milli() < 0 ? -quantity->exact_milli() : quantity->exact_milli();
  const __int128_t units = quantity->units() < 0 ? -quantity->units() : quantity->units();
  expect(units * 1000 >= size && units * 1000 - size < 1000, "units round away from zero");
  expect(size > kMost || model::Quantity::parse(quantity->str()) == quantity,
         "a quantity reads back the same");
}

void selectors(std::string_view bytes) {
  if (bytes.find(':') == std::string_view::npos) return check_selector(kube::parse_selector(bytes));
  const kube::Document document = kube::Document::parse(bytes, "selector");
  if (const auto selector = kube::decode_label_selector(document.root())) check_selector(*selector);
  const model::NodeAffinity affinity = kube::decode_node_affinity(document.root());
  model::Node node;
  node.labels = {{"zone", "a"}, {"generation", "5"}};
  if (affinity.required) affinity.required->well_formed().matches(node);
}

void objects(std::string_view bytes) {
  static const parallel::Workers workers(1);
  const bool applied = bytes.size() % 2 == 0;
  kube::Reader reader(workers, {.bytes = std::uint64_t{1} << 20});
  const kube::Manifest manifest = reader.read(
      {.path = "objects",
       .bytes = bytes,
       .decode = {.applied = applied, .keep_json = true, .keep_annotations = bytes.size() % 3 == 0}});
  reader.warnings();
  for (const kube::Manifest::Entry& entry : manifest.entries) {
    const model::Object& object = *entry.object;
    expect(!object.name.empty() && entry.line > 0, "an object has a name and a line");
    expect(object.ns.empty() != model::info(object.kind).namespaced, "it has a namespace if its kind does");
    if (!object.json) continue;
    try {
      check_kept_json(object, applied);
    } catch (const kube::InputError& error) {
      throw std::logic_error(error.what());
    }
  }
}

}  // namespace stowage::fuzz
