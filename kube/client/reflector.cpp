#include "kube/client/reflector.h"

#include <algorithm>

#include "kube/client/paths.h"
#include "kube/input/document.h"

namespace stowage::kube {
namespace {

constexpr std::chrono::minutes kShortestWatch{5};
constexpr std::chrono::seconds kHealthyWatch{10};
constexpr std::chrono::seconds kAbsentKindPeriod{60};

}  // namespace

void Reflector::list_again() {
  state_ = State::listing;
  later({}, &Reflector::list);
}

void Reflector::later(Clock::duration delay, void (Reflector::*step)()) {
  client_.loop().after(delay, [this, step, round = ++round_] {
    if (round == round_) (this->*step)();
  });
}

void Reflector::list() {
  const std::uint64_t round = round_;
  kube::list(client_, {.kind = kind_,
                       .on_start =
                           [this, round] {
                             if (round == round_) store_.list_begins(kind_);
                           },
                       .on_item =
                           [this, round](Value item) {
                             if (round == round_) store_.put(kind_, item);
                           },
                       .on_end =
                           [this, round](const ListResult& result) {
                             if (round == round_) listed(result);
                           }});
}

void Reflector::listed(const ListResult& result) {
  if (result.error.empty()) {
    store_.list_ends(kind_);
    resource_version_ = result.resource_version;
    state_ = State::watching;
    return watch();
  }
  if (is_custom(kind_) && (result.status == 404 || result.status == 403)) {
    if (result.status == 403 && state_ != State::absent) store_.trouble(kind_, result.error);
    store_.list_begins(kind_);
    store_.list_ends(kind_);
    state_ = State::absent;
    return later(kAbsentKindPeriod, &Reflector::list);
  }
  store_.trouble(kind_, "the list failed: " + result.error);
  later(std::max<Clock::duration>(result.retry_after, backoff_.next()), &Reflector::list);
}

void Reflector::watch() {
  const std::uint64_t round = round_;
  const auto length = std::chrono::ceil<std::chrono::seconds>(jitter(kShortestWatch, 1));
  client_.send({.url = collection_path(kind_) + "?watch=true&allowWatchBookmarks=true&resourceVersion=" +
                       url_escape(resource_version_) + "&timeoutSeconds=" + std::to_string(length.count()),
                .timeout = length + std::chrono::seconds(30),
                .allowed = [this, round] { return round == round_; },
                .on_line =
                    [this, round](std::string_view line) {
                      if (round == round_) read_event(line);
                    }},
               [this, round, start = Clock::now()](const Reply& reply) {
                 if (round == round_) watch_ended(reply, Clock::now() - start);
               });
}

void Reflector::read_event(std::string_view line) {
  state_ = State::watching;
  if (line.empty()) return;
  try {
    const Document event = Document::parse_json(line, "the server's event");
    const std::string_view type = event.root()["type"].string();
    const Value object = event.root().required("object");
    if (type == "ERROR") return lose_place(std::string(object["message"].string("an error")));
    const std::string_view version = object["metadata"].required("resourceVersion").string();
    if (type == "ADDED" || type == "MODIFIED") {
      store_.put(kind_, object);
    } else if (type == "DELETED") {
      store_.remove(kind_, object);
    } else if (type != "BOOKMARK") {
      event.root()["type"].fail("is not a type of event");
    }
    resource_version_ = version;
    backoff_.reset();
  } catch (const InputError& error) {
    lose_place(error.what());
  }
}

void Reflector::watch_ended(const Reply& reply, Clock::duration lasted) {
  // 410: our version is too old. 504: it is too new, as after etcd was restored. 404: the kind is gone.
  if (reply.status == 410 || reply.status == 504 || reply.status == 404) return lose_place(reply.describe());
  if (lasted >= kHealthyWatch) {
    backoff_.reset();
    if (reply.ok()) return watch();
  }
  state_ = State::cut_off;
  if (!reply.ok()) store_.trouble(kind_, "the watch failed: " + reply.describe());
  later(std::max<Clock::duration>(reply.retry_after, backoff_.next()), &Reflector::watch);
}

void Reflector::lose_place(const std::string& why) {
  store_.trouble(kind_, "listing again, as the watch lost its place: " + why);
  state_ = State::listing;
  later(backoff_.next(), &Reflector::list);
}

}  // namespace stowage::kube
