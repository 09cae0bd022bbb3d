#include "kube/decode/batch_decoder.h"

#include <algorithm>
#include <limits>

#include "kube/input/causes.h"

namespace stowage::kube {
namespace {

bool states_its_type(Value item) { return !item.is_object() || (item["kind"] && item["apiVersion"]); }

// As Go writes a typed list that has no items: {"metadata": {}, "items": null}
bool is_empty_untyped_list(Value item) {
  if (!item.is_object() || item["kind"]) return false;
  for (const auto [key, value] : item.members()) {
    if (key == "items") return value.is_null();
    if (key == "Items") item.fail(std::string(cause::kInternalTypes));
  }
  return false;
}

// "Pod" for a PodList, and nothing for a plain List.
std::string_view item_kind(const ListType* list) {
  constexpr std::string_view kSuffix = "List";
  if (list == nullptr || !list->kind || !list->kind->ends_with(kSuffix)) return {};
  return std::string_view(*list->kind).substr(0, list->kind->size() - kSuffix.size());
}

std::uint32_t short_line(std::uint64_t line) {
  return line > std::numeric_limits<std::uint32_t>::max() ? 0 : static_cast<std::uint32_t>(line);
}

DecodeOptions for_batches(DecodeOptions options) {
  options.generate_names = false;  // Names must follow the input's order, not the threads'.
  options.share_between_pods = true;
  return options;
}

}  // namespace

BatchDecoder::BatchDecoder(DecodeOptions options, const model::LabelSelector& selector)
    : options_(for_batches(std::move(options))), decoder_(options_), selector_(selector) {}

std::optional<DecodedBatch> BatchDecoder::decode(const Batch& batch, const InputFile& file,
                                                 bool stream_ended) {
  std::optional<DecodedBatch> decoded(std::in_place);
  decoded->entries.reserve(batch.pieces.size());
  try {
    for (const Piece& piece : batch.pieces) {
      const Value item = parser_.parse(batch.text_of(piece), file.path, piece.line);
      const bool list_is_known = piece.list_is_known || stream_ended;
      if (!list_is_known && !states_its_type(item)) {
        decoded.reset();
        break;
      }
      add_item(item, list_is_known ? piece.list : nullptr, file.kind, piece.line, *decoded);
    }
  } catch (...) {
    decoded->error = std::current_exception();
  }
  Warnings warnings = decoder_.take_warnings();
  if (decoded) decoded->warnings = std::move(warnings);
  return decoded;
}

void BatchDecoder::add_item(Value item, const ListType* list, std::optional<model::Kind> assumed,
                            std::uint64_t line, DecodedBatch& decoded) {
  if (assumed && is_empty_untyped_list(item)) return;
  if (const std::string_view kind = item_kind(list); !kind.empty()) {
    if (!list->api_version && !states_its_type(item)) item.fail("the list that holds this has no apiVersion");
    // An old dump has a DaemonSetList of the group `extensions`, whose items read as those of `apps` do.
    if (!assumed || model::info(*assumed).name != kind)
      assumed = find_kind(list->api_version.value_or(""), kind);
    if (!assumed && item.is_object() && !item["kind"]) return;
  }
  std::shared_ptr<model::Object> object = decoder_.decode(item, assumed);
  if (object) {
    if (!selector_.matches(object->labels)) return;
    if (object->name.empty()) {
      decoded.unnamed.push_back(
          {decoded.entries.size(), std::string(item["metadata"]["generateName"].string())});
    }
    decoded.entries.push_back({.object = std::move(object), .line = short_line(line)});
  } else if (item["kind"].string().ends_with("List")) {  // A list in a list, as `jq -s` makes.
    const ListType inner{std::string(item["apiVersion"].string()), std::string(item["kind"].string())};
    for (const Value inner_item : item["items"].items()) {
      if (inner_item) add_item(inner_item, &inner, {}, line, decoded);
    }
  } else if (options_.keeps_other_kind && item["kind"] && options_.keeps_other_kind(item)) {
    keep_custom(item, short_line(line), decoded);
  }
}

void BatchDecoder::keep_custom(Value item, std::uint32_t line, DecodedBatch& decoded) const {
  std::optional<CustomResource> resource = read_custom_resource(item, options_.default_namespace, selector_);
  if (!resource) return;
  resource->position = decoded.entries.size();
  resource->line = line;
  decoded.custom.push_back(std::move(*resource));
}

}  // namespace stowage::kube
