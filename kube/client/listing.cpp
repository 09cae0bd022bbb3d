#include "kube/client/listing.h"

#include "kube/client/paths.h"
#include "kube/input/document.h"

namespace stowage::kube {
namespace {

constexpr std::string_view kPageQuery = "?limit=500";

void request_page(ApiClient& client, const std::shared_ptr<const Listing>& listing, const std::string& query);

void read_page(ApiClient& client, const std::shared_ptr<const Listing>& listing, const Reply& reply) {
  ListResult result{.status = reply.status};
  try {
    const Document page = Document::parse_json(reply.body, "the server's list");
    const Value metadata = page.root().required("metadata");
    for (const Value item : page.root()["items"].items()) listing->on_item(item);
    if (const std::string_view token = metadata["continue"].string(); !token.empty())
      return request_page(client, listing, std::string(kPageQuery) + "&continue=" + url_escape(token));
    result.resource_version = metadata.required("resourceVersion").string();
  } catch (const InputError& error) {
    result.error = error.what();
  }
  listing->on_end(result);
}

void request_page(ApiClient& client, const std::shared_ptr<const Listing>& listing,
                  const std::string& query) {
  const bool is_later_page = query.size() > kPageQuery.size();
  client.send({.url = (listing->path.empty() ? collection_path(listing->kind) : listing->path) + query,
               .timeout = std::chrono::minutes(2),
               .compressed = listing->compressed},
              [&client, listing, is_later_page](const Reply& reply) {
                if (reply.ok()) {
                  if (!is_later_page && listing->on_start) listing->on_start();
                  return read_page(client, listing, reply);
                }
                // History was compacted between two pages. That could happen each time, so ask for all at
                // once.
                if (reply.status == 410 && is_later_page) return request_page(client, listing, "");
                listing->on_end(
                    {.error = reply.describe(), .status = reply.status, .retry_after = reply.retry_after});
              });
}

}  // namespace

void list(ApiClient& client, Listing listing) {
  request_page(client, std::make_shared<const Listing>(std::move(listing)), std::string(kPageQuery));
}

std::string manifest_of(model::Kind kind, Value object) {
  return JsonWriter()
      .add("apiVersion", model::info(kind).api_version)
      .add("kind", model::info(kind).name)
      .add("metadata", JsonWriter().add_all(object["metadata"], {"managedFields"}))
      .add_all(object, {"apiVersion", "kind", "metadata"})
      .str();
}

}  // namespace stowage::kube
