#include "kube/client/reflector.h"

#include <algorithm>

#include "kube/client/paths.h"
#include "kube/client/resource_version.h"
#include "kube/input/document.h"

namespace stowage::kube {
namespace {

constexpr std::chrono::seconds kHealthyWatch{10};
// An API server that is starting answers 403 until it has read its roles, and 404 until it serves every kind.
constexpr int kRefusalsOfAStartingServer = 5;

bool is_refusal(int status) { return status == 403 || status == 404; }

}  // namespace

bool Reflector::is_stale() const {
  const SilenceLimits& limits = client_.silence_limits();
  return silence() > limits.idle + Clock::duration(limits.answer) / 3;
}

void Reflector::list_again() {
  if (!is_stale()) last_heard_ = Clock::now();  // The list gets the whole time.
  resource_version_.clear();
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
                             if (round != round_) return;
                             if (!has_list_failed_) last_heard_ = Clock::now();
                             store_.put(kind_, item);
                           },
                       .on_end =
                           [this, round, asked_at = Clock::now()](const ListResult& result) {
                             if (round == round_) listed(result, asked_at);
                           }});
}

void Reflector::listed(const ListResult& result, Clock::time_point asked_at) {
  has_list_failed_ = !result.error.empty();
  if (!has_list_failed_) {
    store_.list_ends(kind_, asked_at);
    last_heard_ = Clock::now();
    went_backwards_ |= is_older_version(result.resource_version, resource_version_);
    resource_version_ = result.resource_version;
    refusals_to_ignore_ = kRefusalsOfAStartingServer;
    absence_backoff_.reset();
    state_ = State::watching;
    is_resumed_ = false;
    return watch();
  }
  const bool is_refused = is_refusal(result.status);
  if (is_refused && refusals_to_ignore_ > 0) {
    --refusals_to_ignore_;
  } else if (is_refused && may_be_absent(kind_)) {
    if (result.status == 403 && state_ != State::absent) store_.trouble(kind_, result.error);
    store_.list_begins(kind_);
    store_.list_ends(kind_, asked_at);
    state_ = State::absent;
    return later(absence_backoff_.next(), &Reflector::list);
  }
  store_.trouble(kind_, "the list failed: " + result.error);
  later(std::max<Clock::duration>(result.retry_after, backoff_.next()), &Reflector::list);
}

void Reflector::watch() {
  const std::uint64_t round = round_;
  // The server's end of a watch, and its answer to the next, prove that the connection is alive.
  const auto length = std::chrono::ceil<std::chrono::seconds>(
      jitter(Clock::duration(client_.silence_limits().idle) * 2 / 3, 0.5));
  is_watch_open_ = false;
  watch_asked_at_ = Clock::now();
  client_.send({.url = collection_path(kind_) + "?watch=true&allowWatchBookmarks=true&resourceVersion=" +
                       url_escape(resource_version_) + "&timeoutSeconds=" + std::to_string(length.count()),
                .timeout = length + std::chrono::minutes(1),
                .allowed = [this, round] { return round == round_; },
                .on_line =
                    [this, round](std::string_view line) {
                      if (round == round_) read_event(line);
                    }},
               [this, round, length, start = Clock::now()](const Reply& reply) {
                 if (round == round_) watch_ended(reply, Clock::now() - start, length);
               });
}

void Reflector::read_event(std::string_view line) {
  state_ = State::watching;
  last_heard_ = Clock::now();
  if (!std::exchange(is_watch_open_, true)) watch_opened_at_ = last_heard_;
  if (line.empty()) return;
  try {
    const Document event = Document::parse_json(line, "the server's event");
    const std::string_view type = event.root()["type"].string();
    const Value object = event.root().required("object");
    if (type == "ERROR") {
      lose_place(std::string(object["message"].string("an error")));
      // A server that has just started finds most versions too old.
      if (is_resumed_) client_.note_absence(watch_asked_at_);
      return;
    }
    const std::string_view version = object["metadata"].required("resourceVersion").string();
    if (is_older_version(version, resource_version_)) {
      went_backwards_ = true;
      return lose_place("its versions went backwards");
    }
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

// A server whose etcd was restored accepts a watch from a version that it has not reached, and hides all that
// was undone. So a watch goes on only if the server has been there all the time. Else only a list can be
// trusted.
void Reflector::watch_ended(const Reply& reply, Clock::duration lasted, Clock::duration length) {
  is_resumed_ = true;
  if (!is_watch_open_ && reply.status != 429) {
    lose_place(reply.describe());
    if (reply.status == 0 || reply.status >= 500 || is_refusal(reply.status))
      client_.note_absence(watch_asked_at_);
    return;
  }
  // A proxy may report the cut only once the server is back.
  if (!reply.ok() && client_.was_absent_since(Clock::now() - lasted))
    return lose_place("the server has been away");
  if (reply.ok()) last_heard_ = Clock::now();
  if (lasted > length + client_.silence_limits().answer)
    return lose_place("it was out of touch with the server");
  if (lasted >= std::min<Clock::duration>(kHealthyWatch, length)) {
    backoff_.reset();
    if (reply.ok()) return watch();
  }
  state_ = State::cut_off;
  if (!reply.ok()) store_.trouble(kind_, "the watch failed: " + reply.describe());
  later(std::max<Clock::duration>(reply.retry_after, backoff_.next()), &Reflector::watch);
}

// A server that is starting holds requests until it is ready, so a resumed watch may show no sign of that.
// Another's request, from before this watch opened, does.
void Reflector::doubt_resumed_watch(Clock::time_point asked_at) {
  if (!is_resumed_ || state_ == State::listing || state_ == State::absent) return;
  if (state_ == State::cut_off || !is_watch_open_ || asked_at <= watch_opened_at_)
    lose_place("the server has been away");
}

void Reflector::lose_place(const std::string& why) {
  store_.trouble(kind_, "listing again, as the watch lost its place: " + why);
  state_ = State::listing;
  later(backoff_.next(), &Reflector::list);
}

}  // namespace stowage::kube
